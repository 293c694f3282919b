/* Samples by call stack. A profile has them if its recordings have stacks, or if it was asked for that detail. */
#pragma once

#include "profile/model/code.h"
#include "recording/stacks.h"

/* An instruction that makes a call in some stack, or a bytecode that makes one or was being interpreted. */
struct call_site {
    const struct code *code;
    uint32_t offset; /* It lies somewhere in the call instruction. */
};

/*
 * A stack is cut into segments of this many calls, from its outer end, and stacks share equal segments. A segment is a
 * run of varints: its count of calls, the index of each one's site from the innermost outwards, and the number of the
 * next segment outwards. That number is the segment's offset plus 1, and 0 is none.
 */
enum { SEGMENT_DEPTH = 16 };

/* The samples at one sampled address that have the same callers. */
struct call_path {
    const struct code *code;
    uint32_t offset;
    uint16_t event;
    bool exact, has_stack;
    uint8_t end;                   /* This is an enum stack_end. */
    uint8_t role;                  /* This is an enum thread_role. */
    uint32_t interpreted, monitor; /* These are as in its sampled address. */
    uint32_t stack;                /* This is the number of the innermost segment of its callers. */
    uint32_t next;                 /* This links the paths of one code. Paths are numbered from 1, and 0 is none. */
    struct tally tally;
};

/* All zeros is empty. */
struct calls {
    VECTOR(struct call_site) sites;
    struct buffer segments;
    VECTOR(struct call_path) paths;
    struct map last_paths; /* It gives the head of each code's list of paths. */
    bool has_stacks;
    uint64_t depth_limit; /* This is 0 if not known. */
};

/* A position in the stack of a path. */
struct caller_walk {
    const struct calls *calls;
    struct cursor segment;
    uint64_t calls_left; /* This many calls of the segment are still to come. */
};

struct caller_walk calls_walk(const struct calls *calls, const struct call_path *path);

/* Returns the next caller, from the innermost outwards, or NULL at the end. */
const struct call_site *caller_walk_next(struct caller_walk *walk);

/* Steps through the paths in one code. Start with NULL, which is also the end. */
const struct call_path *calls_next_path(const struct calls *calls, const struct code *code,
                                        const struct call_path *previous);

void calls_free(struct calls *calls);
