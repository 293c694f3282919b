/* One row of an unwind table: how to get the caller's registers. Section 6.4 of DWARF 5 defines the terms. */
#pragma once

#include "isa/call_convention.h"

#include <stddef.h>

struct rule_operation {
    uint8_t code; /* This is one of DWARF's DW_OP numbers. */
    uint64_t first, second;
};

struct rule_expression {
    const struct rule_operation *operations;
    size_t count;
};

/* The frame's address, or a register of the caller's, is what the expression gives, or else a base plus an offset. */
struct rule_value {
    uint8_t number; /* This is the register that gets the value. */
    uint8_t base;   /* This is a register, or NO_DWARF_REGISTER for the frame's address. */
    bool is_in_memory;
    int64_t offset;
    struct rule_expression expression;
};

struct frame_rule {
    struct rule_value frame_address; /* It is the caller's stack pointer. */
    const struct rule_value *saved;  /* Any other register that a callee must preserve is unchanged. */
    size_t saved_count;
    bool is_outermost;
    bool is_signal_frame; /* The caller was interrupted, and made no call. */
    /* The function moves to another stack, so only the frame pointer leads to its caller. */
    bool switches_stacks;
};
