/* The flags that arithmetic leaves, and the tests on them. Operands must be cut to their size. */
#pragma once

#include "lookahead/machine/machine.h"

static inline uint64_t flags_of_result(uint64_t result, unsigned size) {
    return (result ? 0 : FLAG_ZERO) | (result >> (8 * size - 1)) * FLAG_SIGN |
           (__builtin_parity((uint8_t)result) ? 0 : FLAG_PARITY);
}

static inline uint64_t flags_of_sum(uint64_t a, uint64_t b, uint64_t sum, unsigned size) {
    unsigned top = 8 * size - 1;
    return flags_of_result(sum, size) | (((a & b) | ((a | b) & ~sum)) >> top & 1) * FLAG_CARRY |
           (((a ^ sum) & (b ^ sum)) >> top) * FLAG_OVERFLOW;
}

static inline uint64_t flags_of_difference(uint64_t a, uint64_t b, uint64_t difference, unsigned size) {
    unsigned top = 8 * size - 1;
    return flags_of_result(difference, size) | (((~a & b) | ((~a | b) & difference)) >> top & 1) * FLAG_CARRY |
           (((a ^ b) & (a ^ difference)) >> top) * FLAG_OVERFLOW;
}

/* Each of these has a bit for each of the 32 states of the flags, which is set if the flag is. */
#define WITH_CARRY 0xaaaaaaaaU
#define WITH_PARITY 0xccccccccU
#define WITH_ZERO 0xf0f0f0f0U
#define WITH_SIGN 0xff00ff00U
#define WITH_OVERFLOW 0xffff0000U

/* Returns 1 if the flags pass the test, 0 if they fail it, and -1 if that is not known. */
static inline int flags_pass(const struct slot *flags, unsigned test) {
    static const struct {
        uint32_t states, needed;
    } tests[] = {
        [TEST_OVERFLOW / 2] = {.states = WITH_OVERFLOW, .needed = FLAG_OVERFLOW},
        [TEST_BELOW / 2] = {.states = WITH_CARRY, .needed = FLAG_CARRY},
        [TEST_EQUAL / 2] = {.states = WITH_ZERO, .needed = FLAG_ZERO},
        [TEST_BELOW_OR_EQUAL / 2] = {.states = WITH_CARRY | WITH_ZERO, .needed = FLAG_CARRY | FLAG_ZERO},
        [TEST_SIGN / 2] = {.states = WITH_SIGN, .needed = FLAG_SIGN},
        [TEST_PARITY / 2] = {.states = WITH_PARITY, .needed = FLAG_PARITY},
        [TEST_LESS / 2] = {.states = WITH_SIGN ^ WITH_OVERFLOW, .needed = FLAG_SIGN | FLAG_OVERFLOW},
        [TEST_LESS_OR_EQUAL / 2] = {.states = (WITH_SIGN ^ WITH_OVERFLOW) | WITH_ZERO,
                                    .needed = FLAG_SIGN | FLAG_OVERFLOW | FLAG_ZERO},
        [TEST_ALWAYS / 2] = {.states = UINT32_MAX},
    };
    if (flags->unknown & tests[test / 2].needed)
        return -1;
    return (int)((tests[test / 2].states >> (flags->value & ALL_FLAGS) ^ test) & 1);
}
