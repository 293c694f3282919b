/* The state of a thread that is being interpreted, and the events that its instructions leave. */
#pragma once

#include "lookahead/machine/micro_op.h"
#include "lookahead/machine/walk_memory.h"

/*
 * An origin is the number of the event of the latest load that a value was computed from, or 0. Loads that keep
 * reading one address do not count, and a value keeps its origin while it is in memory.
 */
struct slot {
    uint64_t value, unknown; /* A bit of the value means nothing if the same bit of `unknown` is set. */
    uint32_t origin;
};

struct vector {
    uint8_t bytes[VECTOR_SIZE], unknown[VECTOR_SIZE];
    uint32_t origin;
};

enum event_kind { EVENT_LOAD, EVENT_STORE, EVENT_COUNTER, EVENT_BLOCK_END };

struct walk_event {
    union {
        struct site *site;
        struct code_block *block;
    };
    uint64_t address; /* A counter has the stack pointer here, and a block's end has where the walk goes on. */
    uint64_t value;   /* This is what was stored or counted, or the register with a Java call's receiver. */
    union {
        uint32_t origin; /* This is the address's, or that of what decided where the walk goes on. */
        uint32_t counter_slot;
    };
    uint8_t kind, size;
    union {
        bool is_secondary;
        bool is_guess;
    };
    union {
        bool has_value;
        bool is_taken; /* A branch to the very next instruction has an outcome too, and may be mispredicted. */
    };
};

struct machine {
    struct slot slots[SLOT_COUNT];
    struct vector vectors[VECTOR_COUNT];
    struct walk_memory memory;
    struct walk_event *events; /* There must be room for one more for each operation that is run. */
    uint32_t event_count;
    uint32_t earlier_events; /* Events are numbered from 1, and this many came before those in `events`. */
    /* If this is set, a store to an unknown address is left out and counted. Else it ends the walk. */
    bool may_guess;
    uint64_t guesses;
    uint64_t string_bytes; /* String instructions have gone over this many. */
    uint32_t walk_number;
    bool has_starved_load; /* Some value is unknown only because the walk may not read it. */
};

static inline struct slot slot_known(uint64_t value)
{
    return (struct slot){.value = value};
}

/* Takes the slot `b` plus the constant, as an operation's second operand is. */
static inline struct slot machine_second(const struct machine *machine, const struct micro_op *op)
{
    struct slot second = machine->slots[op->b];
    second.value += op->constant;
    second.unknown |= op->constant && second.unknown ? UINT64_MAX : 0;
    return second;
}
