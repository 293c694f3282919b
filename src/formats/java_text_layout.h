/* Turns a JVM's own text into ours. Agents include this header, so it stands alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The map names the class of an inline function of Kotlin's, and not the function. */
#define KOTLIN_INLINE_NAME "::<inline>"

/* A JVM writes a character beyond U+FFFF as two three-byte surrogates. This mends them, and returns the new length. */
static inline size_t java_text_convert(uint8_t *text, size_t length, bool is_class)
{
    uint8_t *to = text;
    for (const uint8_t *at = text, *end = at + length; at < end; at++) {
        if (at[0] == 0xed && end - at >= 6 && (at[1] & 0xf0) == 0xa0 && at[3] == 0xed && (at[4] & 0xf0) == 0xb0) {
            uint32_t point =
                0x10000 + ((at[1] & 0xfU) << 16 | (at[2] & 0x3fU) << 10 | (at[4] & 0xfU) << 6 | (at[5] & 0x3fU));
            *to++ = (uint8_t)(0xf0 | point >> 18);
            for (int shift = 12; shift >= 0; shift -= 6)
                *to++ = (uint8_t)(0x80 | (point >> shift & 0x3f));
            at += 5;
        } else if (is_class && (*at == '/' || *at == '.')) {
            /* As Class.getName has it: a hidden class's suffix follows a slash. */
            *to++ = *at == '/' ? '.' : '/';
        } else {
            *to++ = *at;
        }
    }
    return (size_t)(to - text);
}
