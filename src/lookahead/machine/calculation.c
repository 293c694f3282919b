#include "lookahead/machine/calculation.h"

#include "lookahead/machine/float_math.h"

#define CRC32_POLYNOMIAL 0xedb88320U
#define CRC32C_POLYNOMIAL 0x82f63b78U

static uint64_t move_bits(uint64_t value, uint64_t mask, bool deposits)
{
    uint64_t result = 0;
    for (uint64_t packed = 1; mask; mask &= mask - 1, packed <<= 1) {
        uint64_t spread = mask & -mask;
        result |= value & (deposits ? packed : spread) ? deposits ? spread : packed : 0;
    }
    return result;
}

static uint64_t reverse_bits(uint64_t value)
{
    value = (value & 0x5555555555555555U) << 1 | (value >> 1 & 0x5555555555555555U);
    value = (value & 0x3333333333333333U) << 2 | (value >> 2 & 0x3333333333333333U);
    return __builtin_bswap64((value & 0x0f0f0f0f0f0f0f0fU) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0fU));
}

static uint64_t checksum(uint64_t value, uint64_t bits, uint64_t polynomial)
{
    for (uint64_t i = 0; i < MIN(bits, 64); i++)
        value = value >> 1 ^ (value & 1 ? polynomial : 0);
    return value;
}

static uint64_t calculate_bits(enum calculation calculation, unsigned bits, uint64_t a, uint64_t b)
{
    switch (calculation) {
    case CALC_DEPOSIT_BITS:
    case CALC_GATHER_BITS:
        return move_bits(a, b, calculation == CALC_DEPOSIT_BITS);
    case CALC_LEADING_ZEROS:
        return a ? (unsigned)__builtin_clzll(a) - (64 - bits) : bits;
    case CALC_TRAILING_ZEROS:
        return a ? (unsigned)__builtin_ctzll(a) : bits;
    case CALC_COUNT_ONES:
        return (uint64_t)__builtin_popcountll(a);
    case CALC_REVERSE_BYTES:
        return __builtin_bswap64(a) >> (64 - bits);
    case CALC_REVERSE_BITS:
        return reverse_bits(a) >> (64 - bits);
    default:
        return checksum(a, b, calculation == CALC_CRC32 ? CRC32_POLYNOMIAL : CRC32C_POLYNOMIAL);
    }
}

static uint64_t calculate_integers(enum calculation calculation, unsigned size, uint64_t a, uint64_t b)
{
    unsigned bits = 8 * size;
    int64_t x = sign_extended(a, bits), y = sign_extended(b, bits);
    switch (calculation) {
    case CALC_ADD:
        return a + b;
    case CALC_SUBTRACT:
        return a - b;
    case CALC_MULTIPLY:
        return a * b;
    case CALC_EQUAL:
        return -(uint64_t)(a == b);
    case CALC_GREATER:
        return -(uint64_t)(x > y);
    case CALC_ABOVE:
        return -(uint64_t)(a > b);
    case CALC_MINIMUM:
        return (uint64_t)MIN(x, y);
    case CALC_MAXIMUM:
        return (uint64_t)MAX(x, y);
    case CALC_UNSIGNED_MINIMUM:
        return MIN(a, b);
    case CALC_UNSIGNED_MAXIMUM:
        return MAX(a, b);
    case CALC_SATURATING_ADD:
        return b > mask_of_size(size) - a ? UINT64_MAX : a + b;
    case CALC_SATURATING_SUBTRACT:
        return a > b ? a - b : 0;
    case CALC_SHIFT_LEFT:
        return b < bits ? a << b : 0;
    case CALC_SHIFT_RIGHT:
        return b < bits ? a >> b : 0;
    case CALC_SHIFT_ARITHMETIC:
        return (uint64_t)(x >> MIN(b, 63));
    case CALC_HIGH_PRODUCT:
        return (uint64_t)((__int128)x * y >> bits);
    case CALC_UNSIGNED_HIGH_PRODUCT:
        return (uint64_t)((unsigned __int128)a * b >> bits);
    case CALC_QUOTIENT:
        return y == -1 ? -a : y ? (uint64_t)(x / y) : 0;
    case CALC_UNSIGNED_QUOTIENT:
        return b ? a / b : 0;
    default:
        return calculate_bits(calculation, bits, a, b);
    }
}

static struct slot calculate_floats(const struct machine *machine, enum calculation calculation, unsigned size,
                                    struct slot a, struct slot b)
{
    uint64_t read = mask_of_size(size), written = read;
    if (calculation == CALC_FLOAT_RESIZE)
        read = mask_of_size(sizeof(float) + sizeof(double) - size);
    else if (calculation == CALC_FLOAT_OF_SIGNED || calculation == CALC_FLOAT_OF_UNSIGNED)
        read = UINT64_MAX;
    else if (calculation == CALC_FLOAT_TO_INTEGER)
        written = b.value & INTEGER_IS_LONG ? UINT64_MAX : UINT32_MAX;
    struct slot result = {.origin = MAX(a.origin, b.origin)};
    if ((a.unknown | b.unknown) & read || machine->slots[SLOT_FLOAT_MODE].unknown ||
        !float_calculate(calculation, size, a.value & read, b.value & read, &result.value))
        result.unknown = written;
    return result;
}

struct slot calculate(const struct machine *machine, enum calculation calculation, unsigned size, struct slot a,
                      struct slot b)
{
    uint64_t mask = mask_of_size(size);
    if (calculation >= CALC_FLOAT_ADD)
        return calculate_floats(machine, calculation, size, a, b);
    if (calculation == CALC_AND_NOT)
        b.value = ~b.value;
    if (calculation == CALC_AND || calculation == CALC_AND_NOT)
        return slots_and(a, b, mask);
    if (calculation == CALC_OR || calculation == CALC_XOR)
        return calculation == CALC_OR ? slots_or(a, b, mask) : slots_xor(a, b, mask);
    return slot_from_both(calculate_integers(calculation, size, a.value & mask, b.value & mask), a, b, mask);
}
