#include "capture/symbols/rust_legacy.h"

#include "base/text.h"

#include <ctype.h>

#define HEX_DIGITS "0123456789abcdef"

enum { HASH_DIGITS = 16, CODE_POINT_DIGITS = 6, LAST_CODE_POINT = 0x10ffff };

static void add_code_point(struct buffer *out, uint32_t code_point)
{
    static const uint8_t lead_marks[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_add_byte(out, (uint8_t)(lead_marks[following] | code_point >> 6 * following));
    while (following--)
        buffer_add_byte(out, 0x80 | (code_point >> 6 * following & 0x3f));
}

/* Returns the character that the text between two dollar signs stands for, or 0. */
static uint32_t unescape(const char *escape, size_t length)
{
    static const struct {
        const char *escape;
        char meaning;
    } named[] = {{.escape = "SP", .meaning = '@'}, {.escape = "BP", .meaning = '*'}, {.escape = "RF", .meaning = '&'},
                 {.escape = "LT", .meaning = '<'}, {.escape = "GT", .meaning = '>'}, {.escape = "LP", .meaning = '('},
                 {.escape = "RP", .meaning = ')'}, {.escape = "C", .meaning = ','}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strlen(named[i].escape) == length && memcmp(named[i].escape, escape, length) == 0)
            return (uint32_t)named[i].meaning;
    if (*escape != 'u' || length > 1 + CODE_POINT_DIGITS || strspn(escape + 1, HEX_DIGITS) != length - 1)
        return 0;
    uint32_t code_point = (uint32_t)strtoul(escape + 1, NULL, 16);
    bool is_surrogate = code_point >= 0xd800 && code_point < 0xe000;
    return code_point <= LAST_CODE_POINT && !is_surrogate && code_point_is_printable(code_point) ? code_point : 0;
}

static void add_component(struct buffer *out, const char *at, const char *end)
{
    /* An underscore keeps a component from starting with an escape. */
    if (end - at > 1 && text_starts_with(at, "_$"))
        at++;
    while (at < end) {
        const char *closing = *at == '$' ? memchr(at + 1, '$', (size_t)(end - at - 1)) : NULL;
        uint32_t code_point = closing ? unescape(at + 1, (size_t)(closing - at - 1)) : 0;
        if (code_point) {
            add_code_point(out, code_point);
            at = closing + 1;
        } else if (end - at > 1 && text_starts_with(at, "..")) {
            buffer_print(out, "::");
            at += 2;
        } else {
            buffer_add_byte(out, (uint8_t)*at++);
        }
    }
}

/* A suffix such as ".llvm.123" or ".cold" may follow the symbol. */
static bool is_final_hash(const char *at)
{
    if (!text_starts_with(at, "17h") || strspn(at + 3, HEX_DIGITS) != HASH_DIGITS)
        return false;
    at += 3 + HASH_DIGITS;
    return at[0] == 'E' && (!at[1] || at[1] == '.');
}

char *rust_legacy_demangle(const char *symbol)
{
    if (!text_starts_with(symbol, "_ZN"))
        return NULL;
    AUTO(buffer_free) struct buffer name = {0};
    for (const char *at = symbol + 3; isdigit((unsigned char)*at);) {
        if (name.size && is_final_hash(at))
            return string_copy(buffer_text(&name));
        char *start;
        size_t length = strtoul(at, &start, 10);
        if (!length || strnlen(start, length) < length)
            break;
        if (name.size)
            buffer_print(&name, "::");
        at = start + length;
        add_component(&name, start, at);
    }
    return NULL;
}
