/* Evaluates the DWARF expressions of unwind tables, which describe PLT entries, signal frames and realigned stacks. */
#pragma once

#include "unwind/walk.h"

/* Returns false if the expression is malformed, or needs something that is not known. */
bool rule_expression_evaluate(struct walk *walk, const struct thread_registers *registers, uint64_t frame_address,
                              struct rule_expression expression, uint64_t *result);
