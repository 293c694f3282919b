#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

int text_compare(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

bool text_equal(const char *a, const char *b)
{
    return text_compare(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_matches(const char *glob, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (*glob == '?') {
            glob++;
            text_next(&text);
        } else if (*glob == *text) {
            glob++;
            text++;
        } else if (after_star) {
            glob = after_star;
            bool is_literal = *glob && *glob != '*' && *glob != '?';
            if (!(text = retry = is_literal ? strchr(retry + 1, *glob) : retry + 1))
                return false;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == 0;
}

bool text_matches_any(const char *const *globs, const char *text)
{
    while (*globs && !text_matches(*globs, text))
        globs++;
    return *globs;
}

const char *text_skip_package(const char *name, size_t length)
{
    const char *simple = name;
    for (size_t i = 0; i < length && name[i] && !strchr(":/ (<", name[i]); i++)
        simple = name[i] == '.' ? name + i + 1 : simple;
    return simple;
}

uint32_t text_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *at = (const uint8_t *)(*text)++;
    if (*at < 0x80)
        return *at;
    if (*at < 0xc0 || *at > 0xf4)
        return CODE_POINT_INVALID;
    int more = 1 + (*at >= 0xe0) + (*at >= 0xf0);
    uint32_t point = *at & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return CODE_POINT_INVALID;
        point = point << 6 | (at[i] & 0x3fU);
    }
    if (point < smallest[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return CODE_POINT_INVALID;
    *text += more;
    return point;
}

bool code_point_is_printable(uint32_t point)
{
    bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
    bool reorders = point == 0x61c || point == 0x200e || point == 0x200f || (point >= 0x2028 && point <= 0x202e) ||
                    (point >= 0x2066 && point <= 0x2069);
    return !control && !reorders && point != CODE_POINT_INVALID;
}

void text_add_printable(struct buffer *out, const char *text, bool ascii)
{
    while (*text) {
        const char *start = text;
        uint32_t point = text_next(&text);
        if (code_point_is_printable(point) && (point < 0x80 || !ascii))
            buffer_add(out, start, (size_t)(text - start));
        else if (text - start == 1)
            buffer_printf(out, "\\x%02x", (uint8_t)*start);
        else
            buffer_printf(out, point > 0xffff ? "\\U%08x" : "\\u%04x", point);
    }
}

void text_add_shell_word(struct buffer *out, const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((uint8_t)*at) || strchr("_-+=/.,:@%", *at));
    buffer_print(out, plain ? "" : "'");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            buffer_print(out, "'\\''");
        else
            buffer_add(out, at, 1);
    }
    buffer_print(out, plain ? "" : "'");
}

static bool same_letter(char a, char b)
{
    return tolower((uint8_t)a) == tolower((uint8_t)b);
}

size_t text_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, width = strlen(b) + 1;
    AUTO_FREE size_t *table = memory_zeroed(3 * width, sizeof *table);
    for (size_t i = 0; i < rows; i++) {
        size_t *row = table + i % 3 * width, *above = table + (i + 2) % 3 * width;
        const size_t *two_above = table + (i + 1) % 3 * width;
        for (size_t j = 0; j < width; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return table[(rows - 1) % 3 * width + width - 1];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    size_t distance = text_distance(nearest->word, candidate);
    if (distance <= strlen(nearest->word) / 3 + 1 && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

struct short_text text_count(uint64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct short_text out = {0};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

struct short_text text_share(double part, double whole)
{
    double percent = whole > 0 ? 100 * part / whole : 0;
    if (percent > 0 && percent < 0.05)
        return (struct short_text){.text = "<0.1%"};
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.1f%%", percent < 100 ? MIN(percent, 99.9) : percent);
    return out;
}

struct short_text text_duration(double nanoseconds)
{
    static const struct {
        double scale;
        const char *unit;
    } units[] = {{.scale = 1e9, .unit = "s"},
                 {.scale = 1e6, .unit = "ms"},
                 {.scale = 1e3, .unit = "us"},
                 {.scale = 1, .unit = "ns"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && nanoseconds < units[i].scale * 0.9995)
        i++;
    double value = nanoseconds / units[i].scale;
    int decimals = units[i].scale > 1 ? (value < 99.95) + (value < 9.995) : 0;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, value, units[i].unit);
    return out;
}

struct short_text text_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct short_text size;
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    snprintf(size.text, sizeof size.text, unit && amount < 9.95 ? "%.1f %s" : "%.0f %s", amount, units[unit]);
    return size;
}
