/*
 * Parses one line of what HotSpot prints about its code, from JDK 8 on: with -XX:+PrintAssembly and its relatives, in
 * a LogCompilation file, or in a crash report. Anything may stand before an address, as perfasm's figures do.
 */
#pragma once

#include "recording/record.h"

#include <stdbool.h>

enum hotspot_line_kind {
    HOTSPOT_OTHER,
    HOTSPOT_ADDRESS,     /* It has `address`, and `text`, `comment` or both. */
    HOTSPOT_COMMENT,     /* Its `comment` says more about the address before. */
    HOTSPOT_LEAD_IN,     /* Its `comment` labels the next address, or describes a block or a parameter. */
    HOTSPOT_COMPILATION, /* It says "Compiled method", and fills `code` but for the address and size. */
    HOTSPOT_SECTION,     /* Its `text` starts with "main code" or "stub code", and `code` has the address and size. */
    HOTSPOT_METHOD,      /* It says "# {method}", and `code` has the name and signature. */
    HOTSPOT_STUB,        /* It starts a stub or a part of the interpreter. `code` may lack the address and size. */
    HOTSPOT_DECODING,    /* A compiled method's instructions follow. */
    HOTSPOT_NMETHOD,     /* It is LogCompilation's element for a compilation, and fills `code`. */
};

/* The strings point into the line, which is cut up for them. */
struct hotspot_line {
    enum hotspot_line_kind kind;
    uint64_t address;
    char *text, *comment;
    struct code_record code;
};

struct hotspot_line hotspot_line_parse(char *line);

/* One frame of an instruction's scope: "- Foo::bar@12 (line 34)". */
struct hotspot_frame {
    const char *method;
    int32_t bci;
    uint32_t line;
};

bool hotspot_frame_parse(char *comment, struct hotspot_frame *frame);

/*
 * Appends the bytes of "4883 ec20 | 4c8b", as code is printed without hsdis. For other text, it appends nothing and
 * returns false.
 */
bool hotspot_bytes_parse(const char *text, struct buffer *bytes);

/* Replaces XML's entities, in place. */
void hotspot_unescape(char *line);
