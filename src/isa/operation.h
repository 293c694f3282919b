/* What an instruction does, in terms that are the same on every architecture. It is exact only where it says so. */
#pragma once

#include "isa/instruction.h"

/* General registers have the numbers of their encodings. */
enum { REGISTER_VECTOR = 32, REGISTER_FLAGS = 64, REGISTER_COUNT, NO_REGISTER = UINT8_MAX };

/* This value of `vector_bits` means that the processor chooses the width. */
enum { VECTOR_SCALABLE = UINT16_MAX };

/* An operation's input is inputs[0], else the constant, else the memory. */
enum verb {
    VERB_OTHER,
    VERB_COPY,    /* It copies the input to the result, perhaps widened. */
    VERB_STORE,   /* It stores the input in memory. */
    VERB_ADDRESS, /* The result is the memory operand's address. Additions are this too. */
    VERB_SHIFT_LEFT,
    VERB_SHIFT_RIGHT, /* Both shifts are by the constant. */
    VERB_XOR,
    VERB_COMPARE,
    VERB_TEST,
    VERB_DIVIDE,
    VERB_FENCE,
    VERB_PREFETCH,
};

/* The two unsigned conditions include their "or equal" forms. */
enum condition { IF_OTHER, IF_EQUAL, IF_DIFFERENT, IF_UNSIGNED_ABOVE, IF_UNSIGNED_BELOW };

/* What kind of work it is, as far as that decides how long a result takes on today's processors. */
enum effort {
    EFFORT_SIMPLE,
    EFFORT_MULTIPLY, /* Counting bits and other integer work of about three cycles is this too. */
    EFFORT_FLOAT_ADD,
    EFFORT_FLOAT_MULTIPLY,
    EFFORT_CONVERT, /* It changes a number's type, or moves it between kinds of registers or across lanes. */
    EFFORT_DIVIDE,  /* Square roots are this too. */
    EFFORT_COUNT
};

struct memory_operand {
    int64_t displacement; /* With neither base nor index, it is the address. */
    uint8_t base, index, scale;
    uint8_t size; /* The size is in bytes. */
    bool reads, writes;
    bool is_pc_relative;
    bool is_pair; /* Each of two registers gets or gives one half, as by AArch64's ldp and stp. */
    int16_t step; /* This is added to the base afterwards. */
};

struct operation {
    struct memory_operand memory;
    int64_t constant;
    uint64_t clobbers;    /* This has a bit for each register that it writes besides the result. */
    uint64_t reads;       /* This has a bit for each register that its result waits for, but for those of an address. */
    uint32_t opcode;      /* It is the same for instructions that differ in their operands only. */
    uint16_t vector_bits; /* This is not 0 if it moves or computes several lanes at once. */
    uint8_t verb, effort, result, inputs[2];
    uint8_t
        addend; /* If this is not NO_REGISTER, it is added to a product at the last moment, and is not in `reads`. */
    uint8_t condition; /* This is a branch's condition. A branch that does not read the flags is a comparison itself. */
    bool has_constant, sets_flags, reads_flags, is_atomic;
    bool is_release; /* It is a store that waits for all earlier accesses, and so does a fence's work. */
};

#define NO_OPERATION                                                                                                   \
    ((struct operation){.memory = {.base = NO_REGISTER, .index = NO_REGISTER},                                         \
                        .addend = NO_REGISTER,                                                                         \
                        .result = NO_REGISTER,                                                                         \
                        .inputs = {NO_REGISTER, NO_REGISTER}})

/* What an architecture's instructions do, and how compilers use its registers. */
struct semantics {
    struct operation (*describe)(struct bytes instruction, uint64_t address);
    uint8_t stack_pointer, call_result;
    uint8_t frame_pointer; /* This is NO_REGISTER where compilers also use it for other things. */
    uint64_t callee_saved;
    /* The rest are the conventions of HotSpot's compiled code. */
    uint8_t thread, heap_base, inline_cache;
    uint8_t java_arguments[8], java_argument_count;
};

static inline bool operation_accesses_memory(const struct operation *operation)
{
    return operation->memory.reads || operation->memory.writes;
}

/* Returns 2 for AArch64's loads and stores of pairs, and otherwise 1. */
static inline uint8_t operation_transfer_count(const struct operation *operation)
{
    return operation->memory.is_pair ? 2 : 1;
}

static inline void operation_add_input(struct operation *operation, uint8_t input)
{
    if (operation->inputs[1] == NO_REGISTER)
        operation->inputs[operation->inputs[0] != NO_REGISTER] = input;
}
