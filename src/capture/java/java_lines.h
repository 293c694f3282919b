/* Makes the line table of an interpreted method, in which an offset is the index of a bytecode. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "recording/line_table.h"

struct java_lines_input {
    struct line_method method;
    struct bytes packed; /* This begins with HotSpot's own table of lines. */
    uint32_t java_version;
    const char *source_map; /* This is Kotlin's map of the class, or NULL. */
};

/* Appends the encoded table. */
void java_lines_encode(struct buffer *out, const struct java_lines_input *input);

/* Tells whether the last entry of HotSpot's table is this one. */
bool java_lines_end_with(const struct java_lines_input *input, uint32_t bytecode, uint32_t line);
