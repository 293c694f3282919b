/* Runs OP_VECTOR_FIND, as the part on "Imm8 Control Byte Operation" of Intel's manual describes it. */
#pragma once

#include "lookahead/machine/machine.h"

void string_search_run(struct machine *machine, const struct micro_op *op);
