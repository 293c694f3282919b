/* How an architecture's code uses the stack and the registers for calls. Registers have their numbers from DWARF. */
#pragma once

#include "isa/instruction.h"

enum { PROGRAM_COUNTER = 32, THREAD_REGISTER_COUNT, NO_DWARF_REGISTER = UINT8_MAX, STACK_WORD = 8 };

struct thread_registers {
    uint64_t values[THREAD_REGISTER_COUNT];
    uint64_t known; /* Bit n is set if register n has a value. */
};

static inline void registers_set(struct thread_registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

static inline bool registers_know(const struct thread_registers *registers, unsigned number)
{
    return number < THREAD_REGISTER_COUNT && registers->known >> number & 1;
}

/* `at` gives the bytes from an address on: a whole instruction's worth where there are as many, or none. */
struct code_reader {
    struct bytes (*at)(void *context, uint64_t address);
    void *context;
};

/* These are the two registers that a function saves to make its frame. */
enum frame_register { FRAME_POINTER, LINK_REGISTER, FRAME_REGISTER_COUNT };

enum stack_action {
    STACK_MOVES,          /* The amount is added to the stack pointer. */
    STACK_FROM_POINTER,   /* The stack pointer becomes the frame pointer plus the amount. */
    STACK_IS_LOST,        /* The stack pointer gets any other value. */
    REGISTER_IS_STORED,   /* It goes to the stack, at the amount past the stack pointer. */
    REGISTER_IS_LOADED,   /* It comes from there. */
    REGISTER_POINTS_HERE, /* It becomes the stack pointer plus the amount. */
    REGISTER_IS_LOST,
};

/* All that one instruction does to the stack pointer and to the frame's registers, in order. */
struct stack_effects {
    struct instruction instruction;
    bool may_start_function; /* It is padding or a landing pad, which may follow a call that never returns. */
    size_t count;
    struct stack_effect {
        enum stack_action action;
        enum frame_register subject;
        int64_t amount;
    } all[4];
};

static inline void stack_effects_add(struct stack_effects *effects, enum stack_action action,
                                     enum frame_register subject, int64_t amount)
{
    effects->all[effects->count++] = (struct stack_effect){.action = action, .subject = subject, .amount = amount};
}

struct call_convention {
    const struct isa *isa;
    uint8_t stack_pointer, frame_pointer;
    uint8_t return_column;  /* Unwind tables keep the return address in this column. */
    bool has_link_register; /* A call puts the return address in that register, and not on the stack. */
    uint64_t callee_saved;
    uint64_t address_mask; /* The other bits of a return address may hold a signature. */

    /* `code` starts at the instruction and is not empty. */
    struct stack_effects (*stack_effects)(struct bytes code, uint64_t address);
    /* Returns the call that returns to `address`. Its flow is not FLOW_CALL if there is none. */
    struct instruction (*call_before)(struct code_reader reader, uint64_t address);

    /* Linux returns from a signal's handler to one of these, with the interrupted registers above the stack pointer. */
    struct bytes signal_returns[2];
    uint16_t signal_registers_offset;
    struct bytes signal_registers;

    struct bytes perf_registers; /* This has the register for each bit of a perf event's mask of registers. */
    uint64_t perf_flags;         /* This bit of that mask, if there is one, is for the flags. */

    /* HotSpot's interpreter keeps these in registers. The lists are for the moments between two frames. */
    uint8_t bytecode_pointer, entered_method;
    struct bytes passing_return_addresses, passing_stack_pointers;
    struct bytes hotspots_own; /* All of HotSpot's code keeps the thread and the heap's base in these. */
};

/* Makes a list of registers. */
#define REGISTER_LIST(...)                                                                                             \
    {                                                                                                                  \
        .data = (const uint8_t[]){__VA_ARGS__}, .size = sizeof((const uint8_t[]){__VA_ARGS__})                         \
    }
