/* A thread's life in slices, each with the time that the thread ran and was ready to run. It was blocked for the rest.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

struct time_slice {
    uint64_t start, end;
    uint64_t running, runnable;
};

static inline uint64_t time_slice_blocked(const struct time_slice *slice)
{
    return slice->end - slice->start - slice->running - slice->runnable;
}

/* Appends slices, which must be in order. */
void time_slices_encode(struct buffer *out, const struct time_slice *slices, size_t count);

/* Replaces a slice, which must be all zeros at first, with the next. Returns false at the end, or if it is malformed.
 */
bool time_slices_next(struct cursor *cursor, struct time_slice *slice);
