/* Names the field, array or variable that an instruction accesses. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Returns a phrase such as "the field Order.price" or "the array Table.keys", or NULL if nothing names it. */
const char *data_name(struct arena *arena, const struct code_analysis *analysis, uint32_t index);

/* Tells whether two accesses are known to come by their addresses from different variables, fields or arguments. */
bool data_is_apart(const struct code_analysis *analysis, uint32_t a, uint32_t b);
