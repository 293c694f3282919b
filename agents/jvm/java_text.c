#include "jvm/java_text.h"

#include <string.h>

/* JVMTI writes a character beyond U+FFFF as two three-byte surrogates. The text is copied, and mended in place. */
void java_text_add(struct scratch *out, const char *text, size_t length, bool is_class)
{
    scratch_add(out, text, length);
    if (out->failed || !length)
        return;
    uint8_t *to = out->data + out->size - length;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end; at++) {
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
    out->size = (size_t)(to - out->data);
}

void java_text_add_string(struct scratch *out, const char *text)
{
    java_text_add(out, text, text ? strlen(text) : 0, false);
    scratch_add(out, "", 1);
}

void java_text_add_class(struct scratch *out, const char *signature)
{
    size_t length = signature ? strlen(signature) : 0, wrapped = length > 2 && *signature == 'L';
    if (length)
        java_text_add(out, signature + wrapped, length - 2 * wrapped, true);
}
