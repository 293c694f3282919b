/* Makes the clauses by which the script takes a sample with -g, from dtrace_stack.d. */
#pragma once

#include "base/buffer.h"
#include "isa/call_convention.h"

/* Appends the clauses. They print the registers in the order of the convention's `signal_registers`. */
void dtrace_stack_script_add(struct buffer *script, const struct call_convention *convention);
