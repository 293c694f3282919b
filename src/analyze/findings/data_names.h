/* Names the field, array or variable that an instruction accesses. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Returns a phrase such as "the field Order.price" or "the array Table.keys", or NULL if nothing names it. */
const char *data_name(struct arena *arena, const struct code_analysis *analysis, uint32_t index);
