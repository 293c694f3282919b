#include "lookahead/machine/float_math.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A double has so many more digits that + - * / and the root of floats round as if they were done in floats. */
static double number_of(uint64_t bits, unsigned size)
{
    float single;
    double number;
    memcpy(&single, &bits, sizeof single);
    memcpy(&number, &bits, sizeof number);
    return size == sizeof single ? single : number;
}

static bool is_subnormal(double number, unsigned size)
{
    return number != 0 && fabs(number) <= (size == sizeof(float) ? FLT_MIN : DBL_MIN);
}

static bool is_ordinary(double number, unsigned size)
{
    return !isnan(number) && !is_subnormal(number, size);
}

static bool give(double number, unsigned size, uint64_t *bits)
{
    float single = (float)number;
    *bits = 0;
    memcpy(bits, size == sizeof single ? (const void *)&single : &number, size);
    return is_ordinary(number, size);
}

bool float_compare(unsigned size, uint64_t a, uint64_t b, enum float_order *order)
{
    double x = number_of(a, size), y = number_of(b, size);
    *order = x < y ? ORDER_LESS : x == y ? ORDER_EQUAL : x > y ? ORDER_GREATER : ORDER_NONE;
    return !is_subnormal(x, size) && !is_subnormal(y, size);
}

static bool compare_to_mask(enum calculation calculation, unsigned size, uint64_t a, uint64_t b, uint64_t *mask)
{
    static const unsigned passing[] = {[CALC_FLOAT_EQUAL] = 1 << ORDER_EQUAL,
                                       [CALC_FLOAT_LESS] = 1 << ORDER_LESS,
                                       [CALC_FLOAT_LESS_OR_EQUAL] = 1 << ORDER_LESS | 1 << ORDER_EQUAL,
                                       [CALC_FLOAT_UNORDERED] = 1 << ORDER_NONE};
    enum float_order order;
    bool is_known = float_compare(size, a, b, &order);
    *mask = passing[calculation] >> order & 1 ? mask_of_size(size) : 0;
    return is_known;
}

static uint64_t integer_of(double number, uint64_t form)
{
    int bits = form & INTEGER_IS_LONG ? 64 : 32;
    bool is_unsigned = form & INTEGER_IS_UNSIGNED;
    uint64_t all = mask_of_size((unsigned)bits / 8), most = is_unsigned ? all : all / 2, least = (most + 1) & all;
    double whole = trunc(number), limit = ldexp(1, bits - !is_unsigned);
    if (whole < limit && whole >= (is_unsigned ? 0 : -limit))
        return (is_unsigned ? (uint64_t)whole : (uint64_t)(int64_t)whole) & all;
    if (!(form & INTEGER_SATURATES))
        return least;
    return isnan(number) ? 0 : number > 0 ? most : least;
}

static double rounded(double number, uint64_t rounding)
{
    static double (*const functions[])(double) = {[ROUND_TO_EVEN] = nearbyint,
                                                  [ROUND_DOWN] = floor,
                                                  [ROUND_UP] = ceil,
                                                  [ROUND_TO_ZERO] = trunc,
                                                  [ROUND_HALF_AWAY] = round};
    return rounding <= ROUND_HALF_AWAY ? functions[rounding](number) : NAN;
}

static double arithmetic(enum calculation calculation, double x, double y)
{
    switch (calculation) {
    case CALC_FLOAT_ADD:
        return x + y;
    case CALC_FLOAT_SUBTRACT:
        return x - y;
    case CALC_FLOAT_MULTIPLY:
        return x * y;
    case CALC_FLOAT_DIVIDE:
        return y == 0 ? x * copysign(INFINITY, y) : x / y;
    default:
        /* The architectures differ in which of two zeros is the lesser. */
        return x == y && !signbit(x) != !signbit(y) ? NAN : (x < y) == (calculation == CALC_FLOAT_MINIMUM) ? x : y;
    }
}

bool float_calculate(enum calculation calculation, unsigned size, uint64_t a, uint64_t b, uint64_t *result)
{
    unsigned other_size = sizeof(float) + sizeof(double) - size;
    bool is_single = size == sizeof(float);
    double x = number_of(a, size), y = number_of(b, size);
    switch (calculation) {
    case CALC_FLOAT_EQUAL:
    case CALC_FLOAT_LESS:
    case CALC_FLOAT_LESS_OR_EQUAL:
    case CALC_FLOAT_UNORDERED:
        return compare_to_mask(calculation, size, a, b, result);
    case CALC_FLOAT_ROOT:
        return give(x < 0 ? NAN : sqrt(x), size, result) && is_ordinary(x, size);
    case CALC_FLOAT_ROUND:
        return give(rounded(x, b), size, result) && is_ordinary(x, size);
    case CALC_FLOAT_RESIZE:
        return give(number_of(a, other_size), size, result) && is_ordinary(number_of(a, other_size), other_size);
    case CALC_FLOAT_OF_SIGNED:
        return give(is_single ? (float)(int64_t)a : (double)(int64_t)a, size, result);
    case CALC_FLOAT_OF_UNSIGNED:
        return give(is_single ? (float)a : (double)a, size, result);
    case CALC_FLOAT_TO_INTEGER:
        *result = integer_of(x, b);
        return true;
    default:
        return give(arithmetic(calculation, x, y), size, result) && is_ordinary(x, size) && is_ordinary(y, size);
    }
}

bool float_multiply_add(unsigned size, uint64_t a, uint64_t b, uint64_t addend, unsigned negations, uint64_t *result)
{
    double x = number_of(a, size), y = number_of(b, size), z = number_of(addend, size);
    x = negations & NEGATES_PRODUCT ? -x : x;
    z = negations & NEGATES_ADDEND ? -z : z;
    return give(size == sizeof(float) ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z), size, result) &&
           is_ordinary(x, size) && is_ordinary(y, size) && is_ordinary(z, size);
}
