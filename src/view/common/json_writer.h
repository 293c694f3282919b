/*
 * Writes JSON that is valid UTF-8 and harmless on a terminal, whatever the strings hold. The key is NULL for the top
 * level and for the elements of an array.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

struct json {
    struct buffer *out;
    int depth;
    bool needs_comma;
};

/* `bracket` is '{' or '['. Members of the top level, and objects in arrays, start a line. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* A NULL value is written as null, and invalid bytes become U+FFFD. */
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, uint64_t value);
/* These three write null unless `applies` is true. A number that is not finite is written as null too. */
void json_integer_or_null(struct json *json, const char *key, uint64_t value, bool applies);
void json_signed_or_null(struct json *json, const char *key, int64_t value, bool applies);
void json_real_or_null(struct json *json, const char *key, double value, bool applies);
void json_boolean(struct json *json, const char *key, bool value);

/* Writes a diagnostic as an element of an array. */
void json_diagnostic(struct json *json, const char *code, const char *message);
