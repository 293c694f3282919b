/*
 * Reads the source map (JSR 45) that Kotlin puts in a class. The body of an inline function gets line numbers past the
 * end of the class's own file, and the map tells where they are from, and on which line the function was called.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A piece of text that need not end with a NUL. */
struct text_span {
    const char *start;
    size_t length;
};

/* The spans point into the map. */
struct mapped_line {
    struct text_span file, class_name; /* The class is spelled with slashes. */
    uint32_t line;                     /* This is 0 for code that the compiler made up. */
    uint32_t call_line;                /* This is 0 unless the map tells of a call in the class's own file. */
};

/* Tells whether the text is a whole map of Kotlin's. */
bool source_map_is_kotlins(struct text_span map);

/* Returns false if the map does not have this line of the class. */
bool source_map_find(struct text_span map, uint32_t line, struct mapped_line *found);
