/* Encodes a number as unsigned LEB128. Agents include this header, so it stands alone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { VARINT_SIZE_LIMIT = 10 };

/* `out` must have room for VARINT_SIZE_LIMIT bytes. Returns how many it used. */
static inline size_t varint_encode(uint8_t *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}
