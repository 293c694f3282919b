/* The arithmetic that slots and the lanes of vectors share. */
#pragma once

#include "lookahead/machine/machine.h"

/* The operands have `size` bytes, and so has the result unless the calculation says otherwise. */
struct slot calculate(const struct machine *machine, enum calculation calculation, unsigned size, struct slot a,
                      struct slot b);

/* A bit of the result is known where either operand is known to have a 0. */
static inline struct slot slots_and(struct slot a, struct slot b, uint64_t mask)
{
    return (struct slot){.value = a.value & b.value & mask,
                         .unknown = (a.unknown | b.unknown) & (a.value | a.unknown) & (b.value | b.unknown) & mask,
                         .origin = MAX(a.origin, b.origin)};
}

static inline struct slot slots_or(struct slot a, struct slot b, uint64_t mask)
{
    return (struct slot){.value = (a.value | b.value) & mask,
                         .unknown = (a.unknown | b.unknown) & (~a.value | a.unknown) & (~b.value | b.unknown) & mask,
                         .origin = MAX(a.origin, b.origin)};
}

static inline struct slot slots_xor(struct slot a, struct slot b, uint64_t mask)
{
    return (struct slot){.value = (a.value ^ b.value) & mask,
                         .unknown = (a.unknown | b.unknown) & mask,
                         .origin = MAX(a.origin, b.origin)};
}

/* Makes the slot for a result that needs all bits of both operands. */
static inline struct slot slot_from_both(uint64_t value, struct slot a, struct slot b, uint64_t mask)
{
    return (struct slot){
        .value = value & mask, .unknown = (a.unknown | b.unknown) & mask ? mask : 0, .origin = MAX(a.origin, b.origin)};
}

/* Makes the slot for a choice between two. `choice` is 1 for the first, 0 for the second, and -1 if it is not known. */
static inline struct slot slot_chosen(int choice, struct slot first, struct slot second)
{
    if (choice < 0)
        first.unknown |= second.unknown | (first.value ^ second.value);
    return choice ? first : second;
}
