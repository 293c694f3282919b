/* The JSON of "Where the Time Goes", and of what lies behind its rows. */
#pragma once

#include "analyze/model/report.h"
#include "view/common/json_writer.h"

void json_write_time(struct json *json, const struct report *report);
