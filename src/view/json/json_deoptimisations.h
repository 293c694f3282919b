/* The table of deoptimisations. */
#pragma once

#include "analyze/model/deoptimisations.h"
#include "view/common/json_writer.h"

void json_write_deoptimisations(struct json *json, const deoptimisation_table *rows);
