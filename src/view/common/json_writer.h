/* Writes JSON that is valid UTF-8 and harmless on a terminal, whatever the strings hold. A NULL key is none. */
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

/* NULL is null. Invalid bytes become U+FFFD. */
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, uint64_t value);
void json_integer_or_null(struct json *json, const char *key, uint64_t value, bool applies);
void json_real_or_null(struct json *json, const char *key, double value, bool applies);
void json_boolean(struct json *json, const char *key, bool value);

void json_diagnostic(struct json *json, const char *code, const char *message);
