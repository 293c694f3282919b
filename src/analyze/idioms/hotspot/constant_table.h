/* Tells which class or object a constant in HotSpot's code stands for, from what the JVM's memory said of it. */
#pragma once

#include "analyze/idioms/common/patterns.h"

/* Returns the index of the instruction that a remark is about, or NO_INDEX. */
uint32_t remark_instruction(const struct code_analysis *analysis, const struct remark *remark);

/* Returns the name of the class that a value is, in full or compressed form, or NULL. Ask only where a class is due. */
const char *class_of_constant(const struct code_analysis *analysis, struct value value);

/* Returns the class that an instruction has as its own constant or as an input, or NULL. The same caution applies. */
const char *class_in_operands(const struct code_analysis *analysis, uint32_t index);
