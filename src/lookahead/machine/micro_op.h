/*
 * The small operations into which each architecture's instructions are translated. One executor runs them all, and
 * keeps track of which bits it does not know.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Slots hold 64 bits each. A general register is at SLOT_REGISTERS plus its number from DWARF. */
enum {
    SLOT_ZERO,
    SLOT_REGISTERS,
    SLOT_FLAGS = SLOT_REGISTERS + 32,
    SLOT_THREAD_POINTER,
    SLOT_FLOAT_MODE, /* It is known for as long as floating point rounds to the nearest. */
    SLOT_MONITOR,    /* It is 0 between an exclusive load of AArch64 and its store, and otherwise unknown. */
    SLOT_DISCARD,
    SLOT_MASKS, /* These are the eight mask registers of AVX-512. */
    SLOT_TEMPORARIES = SLOT_MASKS + 8,
    SLOT_COUNT = SLOT_TEMPORARIES + 24,
};

enum { VECTOR_TEMPORARIES = 32, VECTOR_ZERO = VECTOR_TEMPORARIES + 24, VECTOR_COUNT, VECTOR_SIZE = 64 };

/* The carry is set by a borrow, as on x86. AArch64's C is its opposite. */
enum flag { FLAG_CARRY = 1, FLAG_PARITY = 2, FLAG_ZERO = 4, FLAG_SIGN = 8, FLAG_OVERFLOW = 16, ALL_FLAGS = 31 };

/* These are in the order of x86's encoding. Each odd one is the opposite of the one before. */
enum flag_test {
    TEST_OVERFLOW,
    TEST_BELOW = 2,
    TEST_EQUAL = 4,
    TEST_BELOW_OR_EQUAL = 6,
    TEST_SIGN = 8,
    TEST_PARITY = 10,
    TEST_LESS = 12,
    TEST_LESS_OR_EQUAL = 14,
    TEST_ALWAYS = 16,
    TEST_OPPOSITE = 1,
};

/*
 * Below, A is the slot `a`, and B is the slot `b` plus `constant`. Operands are cut to `size` bytes, and the result
 * goes to the slot `to` with zeros above it. An address is A, plus the slot `b` shifted left by `c`, plus `constant`.
 */
enum micro_kind {
    OP_COPY, /* It gives B. */
    OP_ADD,
    OP_SUBTRACT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_MULTIPLY,
    OP_SHIFT,     /* `mode` is an enum shift. The count B has 5 bits, or 6 if the size is 8. */
    OP_CALCULATE, /* `mode` is an enum calculation. */
    OP_ADDRESS,
    OP_EXTRACT,     /* It shifts A right by `c`, and keeps the bits of `constant`. */
    OP_INSERT,      /* It gives A, but for the bits of `constant`, which are from the slot `b` shifted left by `c`. */
    OP_SIGN_EXTEND, /* It extends the low `c` bits of A. */
    OP_FORGET,      /* It makes the bits of `constant` unknown in `to`. */
    OP_SELECT,      /* It gives A if the flags pass the test `c`, and else B. */
    OP_DIVIDE_WIDE, /* It divides the slot `c` and A, as the high and low half, by B. `mode` is a set of enum division.
                     */
    /* These set the flags too. */
    OP_ADD_FLAGS, /* For this and the next, `mode` is an enum carry_use. */
    OP_SUBTRACT_FLAGS,
    OP_AND_FLAGS,
    OP_SHIFT_FLAGS,
    OP_MULTIPLY_FLAGS, /* It is signed. */
    OP_COMPARE_FLOATS, /* It compares A and the slot `b`. `constant` has a byte of flags for each enum float_order. */
    /* For these, `mode` is a set of enum access_mode. */
    OP_LOAD,
    OP_STORE, /* It stores the slot `to`. */
    OP_LOAD_VECTOR,
    OP_STORE_VECTOR,
    /* These work on as many elements as the slot `c` says, from the address A up. */
    OP_COPY_MEMORY, /* The source is at B. */
    OP_FILL_MEMORY,
    OP_SCAN_MEMORY, /* It compares, gives how many elements that took, and sets the flags. `mode` is a set of enum scan.
                     */
    OP_TELL_COUNTER, /* It leaves an event with A, which may count the turns of a loop, and the stack pointer B. */
    OP_SKIP_IF_ZERO, /* It skips the next `constant` operations if A is 0. */
    /* Each of these ends a block. */
    OP_BRANCH,         /* It goes to `constant` if the flags pass the test `c`. */
    OP_BRANCH_IF_ZERO, /* It goes to `constant` if A is 0, or if it is not and `c` is TEST_OPPOSITE. */
    OP_JUMP,           /* It goes to B. */
    OP_GO_ON,
    OP_STOP, /* `mode` is an enum walk_stop. */
    /* In the rest, `to`, `a` and `b` are vectors unless they are called slots, and `mode` is the size of a lane. */
    OP_VECTOR_COPY,
    OP_VECTOR_FORGET,
    OP_VECTOR_LANES,     /* `c` is an enum calculation. */
    OP_VECTOR_FUSED,     /* It gives a * b + c in floating point. `constant` is a set of enum negation. */
    OP_VECTOR_PERMUTE,   /* `pattern` has the source of each byte. */
    OP_VECTOR_LOOK_UP,   /* Each lane of b picks a lane of a. `c` is an enum look_up. */
    OP_VECTOR_BLEND,     /* It takes b's lanes where the slot `c` has a bit, and else a's. */
    OP_VECTOR_BROADCAST, /* It fills all lanes with B, of the slot `b`. */
    OP_VECTOR_INSERT,    /* It gives a, with the slot `b` in the lane at the offset `constant`. */
    OP_VECTOR_EXTRACT,   /* The slot `to` gets the lane of a at the offset `constant`. */
    OP_VECTOR_SIGNS,     /* The slot `to` gets the top bit of each of a's lanes. */
    /* This is x86's pcmpistri, or pcmpestri if `c` is the first of two slots with the lengths. `to` is a slot. */
    OP_VECTOR_FIND,
};

enum shift { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_ARITHMETIC, SHIFT_ROTATE };
enum carry_use { CARRY_IGNORED, CARRY_ADDED, CARRY_KEPT };
enum float_order { ORDER_LESS, ORDER_EQUAL, ORDER_GREATER, ORDER_NONE };
enum division { DIVISION_IS_SIGNED = 1, DIVISION_GIVES_REMAINDER = 2 };
enum scan { SCAN_WHILE_EQUAL = 1, SCAN_TWO_STRINGS = 2 };
enum negation { NEGATES_PRODUCT = 1, NEGATES_ADDEND = 2 };

enum access_mode {
    ACCESS_SIGNED = 1,
    ACCESS_IS_SECONDARY = 2, /* It is not the access that the instruction is known for, as a call's push is not. */
};

/* A pattern's byte is an index into a, or one into b plus FROM_SECOND, or FROM_ZERO. */
enum { FROM_SECOND = VECTOR_SIZE, FROM_ZERO = 2 * VECTOR_SIZE };

enum look_up {
    LOOK_UP_IN_BLOCKS, /* Each 16 bytes are a table of their own, and an index with its top bit set gives 0. */
    LOOK_UP_WRAPPING,
    LOOK_UP_OR_ZERO, /* The table has 16 bytes. */
};

/* What two numbers, or one, can be made into. A comparison gives all ones or 0. */
enum calculation {
    CALC_ADD,
    CALC_SUBTRACT,
    CALC_MULTIPLY,
    CALC_AND,
    CALC_OR,
    CALC_XOR,
    CALC_AND_NOT, /* The second is inverted. */
    CALC_EQUAL,
    CALC_GREATER,
    CALC_ABOVE,
    CALC_MINIMUM,
    CALC_MAXIMUM,
    CALC_UNSIGNED_MINIMUM,
    CALC_UNSIGNED_MAXIMUM,
    CALC_SATURATING_ADD, /* This and the next are unsigned. */
    CALC_SATURATING_SUBTRACT,
    CALC_SHIFT_LEFT, /* These three take counts of any size. */
    CALC_SHIFT_RIGHT,
    CALC_SHIFT_ARITHMETIC,
    CALC_HIGH_PRODUCT,
    CALC_UNSIGNED_HIGH_PRODUCT,
    CALC_QUOTIENT, /* These two give 0 for a divisor of 0. */
    CALC_UNSIGNED_QUOTIENT,
    CALC_DEPOSIT_BITS,
    CALC_GATHER_BITS,
    CALC_LEADING_ZEROS,
    CALC_TRAILING_ZEROS,
    CALC_COUNT_ONES,
    CALC_REVERSE_BYTES,
    CALC_REVERSE_BITS,
    CALC_CRC32, /* These two run the checksum over as many bits of the first as the second says. */
    CALC_CRC32C,
    /* The rest is floating point. */
    CALC_FLOAT_ADD,
    CALC_FLOAT_SUBTRACT,
    CALC_FLOAT_MULTIPLY,
    CALC_FLOAT_DIVIDE,
    CALC_FLOAT_MINIMUM,
    CALC_FLOAT_MAXIMUM,
    CALC_FLOAT_ROOT,
    CALC_FLOAT_EQUAL,
    CALC_FLOAT_LESS,
    CALC_FLOAT_LESS_OR_EQUAL,
    CALC_FLOAT_UNORDERED,
    CALC_FLOAT_ROUND,     /* The second is an enum rounding. */
    CALC_FLOAT_RESIZE,    /* The first is a float of the other size. */
    CALC_FLOAT_OF_SIGNED, /* The first of these two has 64 bits, whatever the size. */
    CALC_FLOAT_OF_UNSIGNED,
    CALC_FLOAT_TO_INTEGER, /* It cuts off the fraction. The second is a set of enum integer_form. */
};

enum rounding { ROUND_TO_EVEN, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_HALF_AWAY };

/* Without INTEGER_SATURATES, what does not fit gives the least integer. */
enum integer_form { INTEGER_IS_LONG = 1, INTEGER_IS_UNSIGNED = 2, INTEGER_SATURATES = 4 };

/* One instruction's address. All translations of the instruction share it. */
struct site {
    uint64_t address;
    uint64_t last_loaded; /* It last loaded from this address. */
    uint32_t starved_in;  /* In the walk with this number, it reads no more of the process. */
    /* The rest is the observers'. */
    struct extents *extents;
    uint32_t access_tally, branch_tally, counter_tallies[3];
    uint16_t usual_outcome, training;
    uint8_t confidence;
    bool varies;
};

struct micro_op {
    uint8_t kind, size, to, a, b, c, mode;
    bool keeps_rest; /* A vector keeps its bytes above `size`, which otherwise become 0. */
    union {
        uint64_t constant;
        const uint8_t *pattern;
    };
    struct site *site;
};

static inline bool micro_op_ends_block(const struct micro_op *op)
{
    return op->kind >= OP_BRANCH && op->kind <= OP_STOP;
}

static inline uint64_t mask_of_size(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

static inline int64_t sign_extended(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}
