/* What an architecture's translator provides, and the tools with which it writes operations. */
#pragma once

#include "base/arena.h"
#include "isa/call_convention.h"
#include "lookahead/machine/machine.h"

typedef VECTOR(struct micro_op) op_list;

/* Set the first three fields. A translator adds to `ops`, and sets the rest. */
struct translation {
    op_list *ops;
    struct arena *arena; /* It gets the patterns. */
    struct site *site;
    uint8_t length, flow;
    bool loads, stores;
    uint8_t temporaries, vector_temporaries;
};

struct translator {
    /*
     * Translates the first instruction of `code`, which is not empty. Unless its flow is FLOW_NEXT, its last operation
     * ends a block.
     */
    void (*translate)(struct translation *translation, struct bytes code);
    /* Converts the processor's own register of flags. Returns false if the interpreter cannot start from that state. */
    bool (*read_flags)(uint64_t bits, struct slot *flags);
    struct bytes clock_reading; /* This code stands in for clock_gettime, and gives a time that is not known. */
    uint8_t java_receiver;      /* This is the slot in which HotSpot's compiled code passes `this`. */
};

/* An operation's second operand is the sum of these. */
struct addend {
    uint8_t slot;
    uint64_t constant;
};

struct address_parts {
    uint8_t base, index, shift;
    uint64_t displacement;
};

/* Passed in place of a destination, this asks for a new temporary, which lasts until the instruction's end. */
enum { NEW = UINT8_MAX };

static inline struct addend of_slot(uint8_t slot)
{
    return (struct addend){.slot = slot};
}

static inline struct addend of_constant(uint64_t constant)
{
    return (struct addend){.constant = constant};
}

/* Each of these functions adds operations, and returns the slot or the vector that has the result. */
uint8_t emit(struct translation *translation, struct micro_op op);
uint8_t emit_binary(struct translation *translation, enum micro_kind kind, unsigned size, uint8_t to, uint8_t a,
                    struct addend b);
uint8_t emit_copy(struct translation *translation, unsigned size, uint8_t to, struct addend from);
uint8_t emit_calculation(struct translation *translation, enum calculation calculation, unsigned size, uint8_t to,
                         uint8_t a, struct addend b);
uint8_t emit_shift(struct translation *translation, enum shift shift, unsigned size, uint8_t to, uint8_t a,
                   struct addend count);
uint8_t emit_select(struct translation *translation, unsigned test, unsigned size, uint8_t to, uint8_t passed,
                    struct addend failed);
uint8_t emit_extract(struct translation *translation, uint8_t to, uint8_t from, unsigned low, unsigned bits);
uint8_t emit_insert(struct translation *translation, unsigned size, uint8_t into, uint8_t field, unsigned low,
                    unsigned bits);
uint8_t emit_sign_extend(struct translation *translation, unsigned size, uint8_t to, uint8_t from, unsigned bits);
uint8_t emit_forget(struct translation *translation, uint8_t slot, uint64_t bits);
/* Takes the flag from the lowest bit of a slot. */
void emit_flag(struct translation *translation, enum flag flag, uint8_t from);
/* Takes any kind of operation that has an address. */
uint8_t emit_access(struct translation *translation, enum micro_kind kind, unsigned size, uint8_t value,
                    struct address_parts address, unsigned mode);
void emit_jump(struct translation *translation, enum flow flow, struct addend target);
void emit_stop(struct translation *translation, enum walk_stop stop);

/* The shape of a vector: its size, and that of each lane, in bytes. */
struct lanes {
    unsigned size, lane;
};

uint8_t emit_lanes(struct translation *translation, enum calculation calculation, struct lanes lanes, uint8_t a,
                   uint8_t b);
uint8_t emit_broadcast(struct translation *translation, struct lanes lanes, struct addend value);
uint8_t emit_inverted(struct translation *translation, unsigned size, uint8_t vector);
uint8_t emit_lane_extract(struct translation *translation, uint8_t to, uint8_t vector, unsigned lane, unsigned offset);
uint8_t emit_lane_insert(struct translation *translation, struct lanes lanes, uint8_t vector, uint8_t slot,
                         unsigned offset);
/* Each source is the number of a lane of a, or that of one of b plus FROM_SECOND, or FROM_ZERO. */
uint8_t emit_permute(struct translation *translation, struct lanes lanes, uint8_t a, uint8_t b, const uint8_t *sources);
/* Widens the lanes of a vector, from the one numbered `first` on, which have `narrow` bytes each. */
uint8_t emit_widen(struct translation *translation, struct lanes lanes, uint8_t vector, unsigned narrow, unsigned first,
                   bool is_signed);
/* Makes the last result that of a register. */
void emit_vector_result(struct translation *translation, unsigned size, uint8_t to, uint8_t result, bool keeps_rest);
