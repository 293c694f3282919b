#include "recording/time_slices.h"

void time_slices_encode(struct buffer *out, const struct time_slice *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_add_varint(out, slices[i].start - (i ? slices[i - 1].end : 0));
        buffer_add_varint(out, slices[i].running);
        buffer_add_varint(out, slices[i].runnable);
        buffer_add_varint(out, time_slice_blocked(&slices[i]));
    }
}

bool time_slices_next(struct cursor *cursor, struct time_slice *slice)
{
    if (!cursor_left(cursor))
        return false;
    uint64_t gap = cursor_varint(cursor), running = cursor_varint(cursor), runnable = cursor_varint(cursor);
    uint64_t blocked = cursor_varint(cursor), start = slice->end + gap;
    /* No clock gets this far, and so no sum below can overflow. */
    cursor->failed |= (slice->end | gap | running | runnable | blocked) >> 61;
    *slice = (struct time_slice){
        .start = start, .end = start + running + runnable + blocked, .running = running, .runnable = runnable};
    return !cursor->failed;
}
