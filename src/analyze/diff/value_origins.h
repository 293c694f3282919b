/* Finds what the code before a loop has put in a register or a spill's slot, such as a constant that was hoisted. */
#pragma once

#include "analyze/diff/instruction_keys.h"

enum { VECTOR_ARGUMENT_COUNT = 8 };

/* A place is a register or a spill's slot. Places count from 1, and 0 is none. */
#define FIRST_SLOT (UINT64_C(1) << 32)

static inline uint64_t place_of(uint8_t reg)
{
    return reg == NO_REGISTER ? 0 : reg + 1U;
}

static inline uint64_t slot_of(const struct compared_instruction *spill)
{
    return FIRST_SLOT + (uint32_t)spill->operation.memory.displacement;
}

/* A constant is a number, a symbol, or something that is made of those alone. */
enum origin_kind { ORIGIN_OTHER, ORIGIN_CONSTANT, ORIGIN_ARGUMENT };

struct origin {
    enum origin_kind kind;
    uint64_t identity; /* This is equal for equal constants, and for the same argument. */
};

/* The instructions that lie before a loop. They are read backwards, without regard to branches. */
struct lead_in {
    struct compared_instruction *instructions;
    size_t count;
    const struct semantics *semantics;
};

/* The subject must have instructions, and the maker semantics. */
struct lead_in lead_in_of(const struct key_maker *maker, const struct diff_subject *subject);

struct origin lead_in_find_origin(const struct lead_in *lead_in, uint64_t place);

void lead_in_free(struct lead_in *lead_in);
