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
    uint32_t caller; /* An earlier frame, or NO_FRAME. */
    uint32_t method;
    uint32_t line; /* 0 if not known. */
    int32_t bci;   /* Negative if there is none. */
    /* The bytecode there, such as "getfield", and what it names: "a.Class", "a.Class::method", or "a.Class.field" and
     * perhaps ";DESCRIPTOR". NULL if not known. */
    const char *bytecode, *detail;
};

/* Holds from `offset` to the next range. */
struct line_range {
    uint32_t offset, frame;
};

/* An instruction that checks for null by faulting, and where the code goes on if it does. */
struct line_fault {
    uint32_t offset, handler;
};

/* All zeros is an empty table. It does not own its strings. */
struct line_table {
    VECTOR(struct line_method) methods;
    VECTOR(struct line_frame) frames;
    VECTOR(struct line_range) ranges;
    VECTOR(struct line_fault) faults;
};

/* Offsets must not decrease. */
void line_table_add_range(struct line_table *table, uint32_t offset, uint32_t frame);

/* The innermost frame at `offset`, or NO_FRAME. */
uint32_t line_table_frame_at(const struct line_table *table, uint32_t offset);

void line_table_encode(struct buffer *out, const struct line_table *table);

/* The strings point into `encoded`. A malformed table gives false, and is left empty. */
bool line_table_decode(struct bytes encoded, struct line_table *table);

void line_table_free(struct line_table *table);
