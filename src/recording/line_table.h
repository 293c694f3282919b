/* Where each byte of a piece of code came from: its source line, and the calls that it was inlined through. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

#define NO_FRAME UINT32_MAX

struct line_method {
    const char *name, *signature, *file;
};

struct line_frame {
    uint32_t caller; /* This is the index of an earlier frame, or NO_FRAME. */
    uint32_t method;
    uint32_t line; /* This is 0 if it is not known. */
    int32_t bci;   /* The bytecode index is negative if there is none. */
    /*
     * These are the bytecode there, such as "getfield", and what it names: "a.Class", "a.Class::method", or
     * "a.Class.field" and perhaps ";DESCRIPTOR". Each is NULL if it is not known.
     */
    const char *bytecode, *detail;
};

/* The code from `offset` up to the next range belongs to `frame`. */
struct line_range {
    uint32_t offset, frame;
};

/* An instruction that checks for null by faulting, and where the code goes on if it does. */
struct line_fault {
    uint32_t offset, handler;
};

/* A zeroed struct is an empty table. It does not own its strings. */
struct line_table {
    VECTOR(struct line_method) methods;
    VECTOR(struct line_frame) frames;
    VECTOR(struct line_range) ranges;
    VECTOR(struct line_fault) faults;
};

/* Tells whether two frames of one table, which may be NULL, are known to have the same line. */
static inline bool line_frames_agree(const struct line_frame *a, const struct line_frame *b)
{
    return a && b && a->method == b->method && a->line == b->line;
}

/* Says that the code from `offset` on belongs to `frame`. Offsets must not decrease. */
void line_table_add_range(struct line_table *table, uint32_t offset, uint32_t frame);

/* Returns the innermost frame at `offset`, or NO_FRAME. */
uint32_t line_table_frame_at(const struct line_table *table, uint32_t offset);

void line_table_encode(struct buffer *out, const struct line_table *table);

/* Fills an empty table, whose strings then point into `encoded`. A malformed one gives false, and is left empty. */
bool line_table_decode(struct bytes encoded, struct line_table *table);

void line_table_free(struct line_table *table);
