/* The JVM's modified UTF-8, as ordinary UTF-8. */
#pragma once

#include "common/scratch.h"

/* Appends text without a NUL. A class's name comes out as Class.getName has it. */
void java_text_add(struct scratch *out, const char *text, size_t length, bool is_class);

/* Appends a string with its NUL. NULL is taken as "". */
void java_text_add_string(struct scratch *out, const char *text);

/* Appends "a.Class" for "La/Class;", without a NUL. NULL is taken as "". */
void java_text_add_class(struct scratch *out, const char *signature);
