/*
 * Floating point on the bits of numbers of 4 or 8 bytes. Processors and their modes differ in what they make of NaNs
 * and subnormal numbers, so each function returns false where its result would depend on that.
 */
#pragma once

#include "lookahead/machine/micro_op.h"

bool float_calculate(enum calculation calculation, unsigned size, uint64_t a, uint64_t b, uint64_t *result);

/* `negations` is a set of enum negation. */
bool float_multiply_add(unsigned size, uint64_t a, uint64_t b, uint64_t addend, unsigned negations, uint64_t *result);

bool float_compare(unsigned size, uint64_t a, uint64_t b, enum float_order *order);
