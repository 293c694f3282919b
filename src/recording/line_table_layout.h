/*
 * Encodes a line table, as docs/recording-format.md specifies it. Agents include this header, so it stands alone and
 * allocates nothing: the bytes go to buffers of the caller's own kind.
 */
#pragma once

#include "base/varint_layout.h"
#include "recording/name_layout.h"

#include <string.h>

/* A table is these lists, in this order. */
enum line_list { LINE_METHODS, LINE_FRAMES, LINE_RANGES, LINE_BYTECODES, LINE_FAULTS, LINE_LIST_COUNT };

/* Set `append` and `buffers`, and leave the rest zero. Add entries, and then join the lists with line_encoder_join. */
struct line_encoder {
    void (*append)(void *buffer, const void *bytes, size_t size);
    void *buffers[LINE_LIST_COUNT];
    uint32_t counts[LINE_LIST_COUNT];
    uint32_t last_offset, last_range_frame, last_bytecode_index;
};

static inline void line_encoder_put_number(const struct line_encoder *encoder, void *buffer, uint64_t value)
{
    uint8_t bytes[VARINT_SIZE_LIMIT];
    encoder->append(buffer, bytes, varint_encode(bytes, value));
}

static inline void line_encoder_put_string(const struct line_encoder *encoder, void *buffer, const char *text)
{
    if (text)
        encoder->append(buffer, text, name_stored_length(text));
    encoder->append(buffer, "", 1);
}

/* Returns the method's number, counted from 0. Any of the strings may be NULL. */
static inline uint32_t line_encoder_add_method(struct line_encoder *encoder, const char *name, const char *signature,
                                               const char *file)
{
    line_encoder_put_string(encoder, encoder->buffers[LINE_METHODS], name);
    line_encoder_put_string(encoder, encoder->buffers[LINE_METHODS], signature);
    line_encoder_put_string(encoder, encoder->buffers[LINE_METHODS], file);
    return encoder->counts[LINE_METHODS]++;
}

/* Returns the frame's number, counted from 1. A caller of 0 is none, and a line of 0 or a negative bci is not known. */
static inline uint32_t line_encoder_add_frame(struct line_encoder *encoder, uint32_t caller, uint32_t method,
                                              uint32_t line, int32_t bci)
{
    uint32_t frame = ++encoder->counts[LINE_FRAMES];
    uint8_t bytes[4 * VARINT_SIZE_LIMIT];
    size_t size = varint_encode(bytes, caller ? frame - caller : 0);
    size += varint_encode(bytes + size, method);
    size += varint_encode(bytes + size, line);
    size += varint_encode(bytes + size, bci < 0 ? 0 : (uint64_t)bci + 1);
    encoder->append(encoder->buffers[LINE_FRAMES], bytes, size);
    return frame;
}

/* Gives the frame that was added last its bytecode, and what that refers to. `detail` may be NULL. */
static inline void line_encoder_add_bytecode(struct line_encoder *encoder, const char *bytecode, const char *detail)
{
    void *buffer = encoder->buffers[LINE_BYTECODES];
    uint32_t index = encoder->counts[LINE_FRAMES] - 1;
    line_encoder_put_number(encoder, buffer, index - encoder->last_bytecode_index);
    line_encoder_put_string(encoder, buffer, bytecode);
    line_encoder_put_string(encoder, buffer, detail);
    encoder->last_bytecode_index = index;
    encoder->counts[LINE_BYTECODES]++;
}

/* Says that the code from `offset` on belongs to `frame`, or to none if that is 0. Offsets must not decrease. */
static inline void line_encoder_add_range(struct line_encoder *encoder, uint32_t offset, uint32_t frame)
{
    int64_t step = (int64_t)frame - encoder->last_range_frame;
    if (!step)
        return;
    uint8_t bytes[2 * VARINT_SIZE_LIMIT];
    size_t size = varint_encode(bytes, offset - encoder->last_offset);
    size += varint_encode(bytes + size, (uint64_t)(step > 0 ? 2 * step : -2 * step - 1));
    encoder->append(encoder->buffers[LINE_RANGES], bytes, size);
    encoder->last_offset = offset;
    encoder->last_range_frame = frame;
    encoder->counts[LINE_RANGES]++;
}

/* Says that the instruction at `offset` checks for null by faulting, and that the code then goes on at `handler`. */
static inline void line_encoder_add_fault(struct line_encoder *encoder, uint32_t offset, uint32_t handler)
{
    line_encoder_put_number(encoder, encoder->buffers[LINE_FAULTS], offset);
    line_encoder_put_number(encoder, encoder->buffers[LINE_FAULTS], handler);
    encoder->counts[LINE_FAULTS]++;
}

/* Appends one list to the table in `out`, given the contents of that list's buffer. Call it for each list in order. */
static inline void line_encoder_join(const struct line_encoder *encoder, void *out, size_t list, const void *contents,
                                     size_t size)
{
    line_encoder_put_number(encoder, out, encoder->counts[list]);
    encoder->append(out, contents, size);
}
