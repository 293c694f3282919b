/* The limit on the strings of a recording. Agents include this header, so it stands alone. */
#pragma once

#include <string.h>

/* A writer cuts a longer string, and a reader refuses one. */
enum { NAME_LENGTH_LIMIT = 64 << 10 };

/* Returns how many bytes of a string are stored before its NUL. NULL is stored as an empty string. */
static inline size_t name_stored_length(const char *name)
{
    return name ? strnlen(name, NAME_LENGTH_LIMIT) : 0;
}
