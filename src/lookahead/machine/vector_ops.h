/* Runs the operations on vectors, from OP_VECTOR_COPY on. */
#pragma once

#include "lookahead/machine/machine.h"

void vector_op_run(struct machine *machine, const struct micro_op *op);

/* Puts the first `op->size` bytes of a result in the operation's vector. */
void vector_op_commit(struct machine *machine, const struct micro_op *op, const struct vector *result);
