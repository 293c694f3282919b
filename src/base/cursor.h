/*
 * The bounds-checked reader that every binary parser goes through. A read past the end gives zero or "" and
 * sets `failed`, which stays set, so a parser reads all its fields and checks once. Integers are little-endian,
 * unless `is_big_endian` is set.
 */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

struct cursor {
    const uint8_t *data;
    size_t size, position;
    bool failed;
    bool is_big_endian;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){.data = bytes.data, .size = bytes.size};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->failed ? 0 : cursor->size - cursor->position;
}

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor))
        cursor->failed = true;
    if (cursor->failed || !size)
        return (struct bytes){0};
    cursor->position += size;
    return (struct bytes){.data = cursor->data + cursor->position - size, .size = size};
}

static inline uint64_t cursor_uint(struct cursor *cursor, size_t width)
{
    struct bytes bytes = cursor_take(cursor, width);
    uint64_t value = 0;
    if (bytes.data)
        memcpy(&value, bytes.data, width);
    return cursor->is_big_endian && width ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cursor_uint assumes a little-endian host");

/* Returns one item of a table of integers that have `width` bytes each, or 0 if it lies past the end. */
static inline uint64_t bytes_item(struct bytes table, uint64_t index, size_t width)
{
    struct cursor cursor = cursor_over(table);
    cursor_take(&cursor, index * width);
    return cursor_uint(&cursor, width);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_uint(cursor, 8);
}

static inline uint64_t cursor_varint(struct cursor *cursor)
{
    if (cursor_left(cursor) && cursor->data[cursor->position] < 0x80)
        return cursor->data[cursor->position++];
    uint64_t value = 0;
    for (size_t i = 0, limit = cursor_left(cursor); i < limit && 7 * i < 64; i++) {
        uint8_t byte = cursor->data[cursor->position + i];
        value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            cursor->position += i + 1;
            return value;
        }
    }
    cursor->failed = true;
    return 0;
}

static inline int64_t cursor_signed(struct cursor *cursor)
{
    uint64_t doubled = cursor_varint(cursor);
    return (int64_t)(doubled & 1 ? ~(doubled >> 1) : doubled >> 1);
}

static inline struct bytes cursor_blob(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_varint(cursor));
}

static inline struct bytes cursor_rest(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_left(cursor));
}

/*
 * Reads a count of items that take at least `item_size` bytes each. A count that cannot fit in the rest fails, so it is
 * safe to allocate for the result.
 */
static inline size_t cursor_count(struct cursor *cursor, size_t item_size)
{
    uint64_t count = cursor_varint(cursor);
    if (count > cursor_left(cursor) / item_size)
        cursor->failed = true;
    return cursor->failed ? 0 : count;
}

/* Reads a NUL-terminated string. The result points into the cursor's bytes. */
static inline const char *cursor_string(struct cursor *cursor)
{
    size_t left = cursor_left(cursor);
    const char *text = left && cursor->data ? (const char *)cursor->data + cursor->position : "";
    cursor_take(cursor, strnlen(text, left) + 1);
    return cursor->failed ? "" : text;
}
