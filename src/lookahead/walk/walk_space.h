/* All that a walk may ask about a process. It has no other way to it, so it can be tested without one. */
#pragma once

#include "lookahead/machine/walk_memory.h"

enum code_role {
    ROLE_ORDINARY,
    ROLE_JAVA,        /* This is a method that HotSpot compiled. */
    ROLE_STUB,        /* It passes a call on. */
    ROLE_DISPATCH,    /* It is a stub that passes a Java call on by the class of its receiver. */
    ROLE_CLOCK,       /* This is the start of the kernel's clock_gettime, whose data cannot be read. */
    ROLE_TRAP,        /* A program that gets here throws its compiled code away, or patches it. */
    ROLE_SYSTEM_CALL, /* It is any other of the kernel's code in the process. */
};

enum nearness {
    SAMPLED_HERE,   /* A sample has fallen within a few instructions. */
    SAMPLED_AROUND, /* More than one has fallen within a few hundred. */
    SAMPLED_LATELY, /* Recent samples have fallen within a hundred, and not far fewer than at the walk's start. */
};

struct walk_space {
    struct memory_source memory; /* The functions below get its context too. */
    enum code_role (*role_at)(void *context, uint64_t address);
    bool (*is_sampled)(void *context, uint64_t address, enum nearness nearness);
    /* Gives a number that stands for the class of a Java object, or 0. Its memory is as the walk sees it. */
    uint64_t (*class_of)(void *context, struct walk_memory *memory, uint64_t object);
    /* These give the id by which a recording names some code or such a class, or 0. */
    uint64_t (*name_code)(void *context, uint64_t address);
    uint64_t (*name_class)(void *context, uint64_t class);
};
