#include "recording/line_table.h"

#include "recording/line_table_layout.h"
#include "recording/record.h"

void line_table_add_range(struct line_table *table, uint32_t offset, uint32_t frame)
{
    if (table->ranges.count && vector_last(&table->ranges)->offset == offset)
        table->ranges.count--;
    if (frame != (table->ranges.count ? vector_last(&table->ranges)->frame : NO_FRAME))
        vector_push(&table->ranges, {.offset = offset, .frame = frame});
}

uint32_t line_table_frame_at(const struct line_table *table, uint32_t offset)
{
    size_t started = vector_partition(&table->ranges, range, range->offset <= offset);
    return started ? table->ranges.items[started - 1].frame : NO_FRAME;
}

static void append_to_buffer(void *buffer, const void *bytes, size_t size)
{
    buffer_add(buffer, bytes, size);
}

/* The encoder numbers frames from 1. */
static uint32_t frame_number(uint32_t index)
{
    return index == NO_FRAME ? 0 : index + 1;
}

void line_table_encode(struct buffer *out, const struct line_table *table)
{
    struct buffer lists[LINE_LIST_COUNT] = {0};
    struct line_encoder encoder = {.append = append_to_buffer};
    for (size_t i = 0; i < LINE_LIST_COUNT; i++)
        encoder.buffers[i] = &lists[i];
    vector_each (method, &table->methods)
        line_encoder_add_method(&encoder, method->name, method->signature, method->file);
    vector_each (frame, &table->frames) {
        line_encoder_add_frame(&encoder, frame_number(frame->caller), frame->method, frame->line, frame->bci);
        if (frame->bytecode)
            line_encoder_add_bytecode(&encoder, frame->bytecode, frame->detail);
    }
    vector_each (range, &table->ranges)
        line_encoder_add_range(&encoder, range->offset, frame_number(range->frame));
    vector_each (fault, &table->faults)
        line_encoder_add_fault(&encoder, fault->offset, fault->handler);
    for (size_t i = 0; i < LINE_LIST_COUNT; i++) {
        line_encoder_join(&encoder, out, i, lists[i].data, lists[i].size);
        buffer_free(&lists[i]);
    }
}

static bool decode_frames(struct cursor *cursor, struct line_table *table)
{
    size_t count = cursor_count(cursor, 4);
    AUTO_FREE uint16_t *depths = memory_zeroed(count, sizeof *depths);
    for (size_t i = 0; i < count; i++) {
        uint64_t back = cursor_varint(cursor), method = cursor_varint(cursor);
        uint64_t line = cursor_varint(cursor), bci = cursor_varint(cursor);
        if (back > i || method >= table->methods.count || line > UINT32_MAX || bci > INT32_MAX)
            return false;
        depths[i] = back ? depths[i - back] + 1 : 1;
        if (depths[i] > INLINE_DEPTH_LIMIT)
            return false;
        vector_push(&table->frames, {.caller = back ? (uint32_t)(i - back) : NO_FRAME,
                                     .method = (uint32_t)method,
                                     .line = (uint32_t)line,
                                     .bci = (int32_t)bci - 1});
    }
    return true;
}

static bool decode_ranges(struct cursor *cursor, struct line_table *table)
{
    uint64_t offset = 0, frame_plus_one = 0;
    for (size_t left = cursor_count(cursor, 2); left; left--) {
        uint64_t step = cursor_varint(cursor);
        offset += step;
        frame_plus_one += (uint64_t)cursor_signed(cursor);
        if (step > CODE_SIZE_LIMIT || offset > CODE_SIZE_LIMIT || frame_plus_one > table->frames.count)
            return false;
        line_table_add_range(table, (uint32_t)offset, (uint32_t)(frame_plus_one - 1));
    }
    return true;
}

static bool decode_bytecodes(struct cursor *cursor, struct line_table *table)
{
    for (uint64_t frame = 0, left = cursor_left(cursor) ? cursor_count(cursor, 3) : 0; left; left--) {
        uint64_t step = cursor_varint(cursor);
        if (step >= table->frames.count - frame)
            return false;
        frame += step;
        const char *bytecode = name_decode(cursor), *detail = name_decode(cursor);
        table->frames.items[frame].bytecode = *bytecode ? bytecode : NULL;
        table->frames.items[frame].detail = *detail ? detail : NULL;
    }
    return true;
}

static bool decode_faults(struct cursor *cursor, struct line_table *table)
{
    for (size_t left = cursor_left(cursor) ? cursor_count(cursor, 2) : 0; left; left--) {
        uint64_t offset = cursor_varint(cursor), handler = cursor_varint(cursor);
        if (offset > CODE_SIZE_LIMIT || handler > CODE_SIZE_LIMIT)
            return false;
        vector_push(&table->faults, {.offset = (uint32_t)offset, .handler = (uint32_t)handler});
    }
    return true;
}

bool line_table_decode(struct bytes encoded, struct line_table *table)
{
    struct cursor cursor = cursor_over(encoded);
    for (size_t left = cursor_count(&cursor, 3); left; left--) {
        struct line_method method;
        method.name = name_decode(&cursor);
        method.signature = name_decode(&cursor);
        method.file = name_decode(&cursor);
        vector_push(&table->methods, method);
    }
    if (decode_frames(&cursor, table) && decode_ranges(&cursor, table) && decode_bytecodes(&cursor, table) &&
        decode_faults(&cursor, table) && !cursor.failed)
        return true;
    line_table_free(table);
    return false;
}

void line_table_free(struct line_table *table)
{
    vector_free(&table->methods);
    vector_free(&table->frames);
    vector_free(&table->ranges);
    vector_free(&table->faults);
}
