/* Instructions, and the interface that each architecture's decoder implements. Only LLVM allocates. */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* It goes to its target, or on to the next instruction. */
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_STOP, /* It traps or halts. */
    FLOW_DATA, /* The bytes are not an instruction. */
};

enum syntax { SYNTAX_ATT, SYNTAX_INTEL };

struct instruction {
    uint64_t address;
    uint64_t target; /* A direct call, branch or jump goes here. */
    uint8_t length;
    /*
     * Unless this is 0, so many leading bytes settle the fields that follow, and the length. If there is a target, the
     * other bytes are its signed distance from the instruction's end, with the lowest byte first.
     */
    uint8_t form_length;
    uint8_t flow;
    bool has_target;
    bool is_padding;
    bool repeats; /* An interrupt leaves it unfinished, so its samples have its own address. */
};

struct instruction_text {
    char mnemonic[40];  /* It includes the prefixes. */
    char operands[120]; /* A direct branch's target is the last, as "0x...", unless the mnemonic is a directive. */
};

typedef void reference_visitor(void *context, uint64_t address);
typedef void constant_visitor(void *context, uint64_t address, uint64_t value);

struct isa {
    const char *name;

    /* `code` starts at the instruction and is not empty. What cannot be decoded is FLOW_DATA. */
    struct instruction (*decode)(struct bytes code, uint64_t address);

    /* Writes the text of `code`, which is exactly one instruction. Returns false if it has none. */
    bool (*format)(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text);

    /*
     * For an indirect call or jump, returns the address that its destination is read from, or that `previous` has just
     * put in its register, or else 0. `previous` holds up to `lookback` instructions that always run before it.
     */
    uint64_t (*indirect_target)(struct bytes previous, struct bytes code, uint64_t address);

    /* Visits every address that the code may call or use, and some more. It is much faster than decoding. */
    void (*scan_references)(struct bytes code, uint64_t address, reference_visitor *visit, void *context);

    /* Visits, in order, each wide constant that the code moves or compares, at the instruction that completes it. */
    void (*scan_constants)(struct bytes code, uint64_t address, constant_visitor *visit, void *context);

    /* For code that has no text, returns true if LLVM, where it is installed, may give it some. */
    bool (*needs_llvm)(struct bytes code);

    size_t lookback;
};

/* Returns the text of `instruction`, whose bytes start at `code`. Data is shown as a .byte directive. */
struct instruction_text isa_text(const struct isa *isa, const struct instruction *instruction, const uint8_t *code,
                                 enum syntax syntax);

static inline bool flow_falls_through(enum flow flow)
{
    return flow == FLOW_NEXT || flow == FLOW_CALL || flow == FLOW_BRANCH;
}
