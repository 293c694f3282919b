#include "view/common/json_writer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DEEPEST_LINE = 4 };

static void add_quoted(struct buffer *out, const char *text)
{
    buffer_add_byte(out, '"');
    while (*text) {
        const char *start = text;
        uint32_t point = text_next(&text);
        if (point == '"' || point == '\\')
            buffer_add_byte(out, '\\');
        if (code_point_is_printable(point))
            buffer_add(out, start, (size_t)(text - start));
        else
            buffer_printf(out, "\\u%04x", point == CODE_POINT_INVALID ? 0xfffd : point);
    }
    buffer_add_byte(out, '"');
}

static void begin_value(struct json *json, const char *key, bool on_new_line)
{
    buffer_print(json->out, json->needs_comma ? "," : "");
    if (on_new_line || json->depth == 1)
        buffer_printf(json->out, "\n%*s", json->depth, "");
    else if (json->needs_comma)
        buffer_add_byte(json->out, ' ');
    if (key) {
        add_quoted(json->out, key);
        buffer_print(json->out, ": ");
    }
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key, !key && json->depth && json->depth <= DEEPEST_LINE);
    buffer_add_byte(json->out, (uint8_t)bracket);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    buffer_print(json->out, json->depth ? "" : "\n");
    buffer_add_byte(json->out, (uint8_t)bracket);
    buffer_print(json->out, json->depth ? "" : "\n");
    json->needs_comma = true;
}

void json_string(struct json *json, const char *key, const char *value)
{
    begin_value(json, key, false);
    if (value)
        add_quoted(json->out, value);
    else
        buffer_print(json->out, "null");
}

static void add_literal(struct json *json, const char *key, const char *literal)
{
    begin_value(json, key, false);
    buffer_print(json->out, literal);
}

void json_integer_or_null(struct json *json, const char *key, uint64_t value, bool applies)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    add_literal(json, key, applies ? digits : "null");
}

void json_signed_or_null(struct json *json, const char *key, int64_t value, bool applies)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    add_literal(json, key, applies ? digits : "null");
}

void json_integer(struct json *json, const char *key, uint64_t value)
{
    json_integer_or_null(json, key, value, true);
}

/* hotasm never calls setlocale, so the decimal point is a point. */
void json_real_or_null(struct json *json, const char *key, double value, bool applies)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", value);
    add_literal(json, key, applies && isfinite(value) ? digits : "null");
}

void json_boolean(struct json *json, const char *key, bool value)
{
    add_literal(json, key, value ? "true" : "false");
}

void json_diagnostic(struct json *json, const char *code, const char *message)
{
    json_open(json, NULL, '{');
    json_string(json, "code", code);
    json_string(json, "message", message);
    json_close(json, '}');
}
