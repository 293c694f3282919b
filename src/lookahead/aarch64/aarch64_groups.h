/*
 * The translators of each group of AArch64's encodings, as Arm's manual divides them, and what they share. An encoding
 * that the processor would refuse may be translated into anything harmless.
 */
#pragma once

#include "isa/aarch64_encoding.h"
#include "lookahead/machine/translation.h"

#define BITS(high, low) aarch64_bits(word, high, low)
#define BIT(number) aarch64_bits(word, number, number)

enum { X0 = SLOT_REGISTERS, X30 = X0 + 30, STACK_POINTER, DOUBLEWORD = 8, QUADWORD = 16 };

typedef void aarch64_group(struct translation *out, uint32_t word);

aarch64_group aarch64_translate_immediate, aarch64_translate_registers, aarch64_translate_memory,
    aarch64_translate_structures, aarch64_translate_float, aarch64_translate_vector;

/* Register 31 is the stack pointer in some fields, and in the others it reads as 0 and keeps nothing. */
static inline uint8_t register_or_stack(uint32_t number)
{
    return (uint8_t)(X0 + number);
}

static inline uint8_t register_to_read(uint32_t number)
{
    return number == 31 ? SLOT_ZERO : register_or_stack(number);
}

static inline uint8_t register_to_write(uint32_t number)
{
    return number == 31 ? SLOT_DISCARD : register_or_stack(number);
}

static inline unsigned flag_test_of(uint32_t condition)
{
    static const uint8_t tests[] = {TEST_EQUAL,
                                    TEST_BELOW | TEST_OPPOSITE,
                                    TEST_SIGN,
                                    TEST_OVERFLOW,
                                    TEST_BELOW_OR_EQUAL | TEST_OPPOSITE,
                                    TEST_LESS | TEST_OPPOSITE,
                                    TEST_LESS_OR_EQUAL | TEST_OPPOSITE};
    return condition / 2 < COUNT_OF(tests) ? tests[condition / 2] ^ (condition & 1) : TEST_ALWAYS;
}

static inline unsigned flags_of_nzcv(uint32_t nzcv)
{
    return (nzcv & 8 ? FLAG_SIGN : 0U) | (nzcv & 4 ? FLAG_ZERO : 0U) | (nzcv & 2 ? 0U : FLAG_CARRY) |
           (nzcv & 1 ? FLAG_OVERFLOW : 0U);
}

/* Makes the test of a conditional comparison. The comparison itself, and then aarch64_end_conditional, must follow. */
static inline uint8_t aarch64_begin_conditional(struct translation *out, uint32_t word)
{
    return emit_select(out, flag_test_of(BITS(15, 12)), 1, NEW, SLOT_ZERO, of_constant(UINT8_MAX));
}

static inline void aarch64_end_conditional(struct translation *out, uint32_t word, uint8_t has_failed)
{
    uint8_t compared = emit_calculation(out, CALC_AND_NOT, 1, NEW, SLOT_FLAGS, of_slot(has_failed));
    uint8_t given = emit_binary(out, OP_AND, 1, NEW, has_failed, of_constant(flags_of_nzcv(BITS(3, 0))));
    emit_binary(out, OP_OR, 1, SLOT_FLAGS, compared, of_slot(given));
}

/* `option` is the field that says uxtb, sxtw or the like. */
static inline uint8_t aarch64_extended(struct translation *out, uint8_t slot, uint32_t option)
{
    unsigned bits = 8U << (option & 3);
    if (bits == 64)
        return slot;
    return option & 4 ? emit_sign_extend(out, DOUBLEWORD, NEW, slot, bits) : emit_extract(out, NEW, slot, 0, bits);
}

static inline void aarch64_forget_vector(struct translation *out, uint32_t number)
{
    emit(out, (struct micro_op){.kind = OP_VECTOR_FORGET, .size = QUADWORD, .to = (uint8_t)number});
}

/* Expands the 8 bits of an fmov's immediate: a sign, 3 bits of exponent and 4 of fraction. */
static inline uint64_t aarch64_float_immediate(uint64_t bits, unsigned size)
{
    unsigned fraction_bits = size == DOUBLEWORD ? 52 : 23;
    uint64_t exponent = (size == DOUBLEWORD ? 1020 : 124) + ((bits >> 4 & 7) ^ 4);
    return (bits >> 7) << (8 * size - 1) | exponent << fraction_bits | (bits & 15) << (fraction_bits - 4);
}
