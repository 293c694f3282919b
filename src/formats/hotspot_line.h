/*
 * Parses one line of what HotSpot prints about its code, from JDK 8 on: with -XX:+PrintAssembly and its relatives, in
 * a LogCompilation file, or in a crash report. Anything may stand before an address, as perfasm's figures do.
 */
#pragma once

#include "recording/record.h"

#include <stdbool.h>

enum hotspot_line_kind {
    HOTSPOT_OTHER,
    HOTSPOT_ADDRESS,     /* `address`; then `text`, `comment`, or both. */
    HOTSPOT_COMMENT,     /* More about the address before: `comment`. */
    HOTSPOT_LEAD_IN,     /* About the next address: `comment`, which is a label, a block's or a parameter's note. */
    HOTSPOT_COMPILATION, /* "Compiled method": `code`, without its place. */
    HOTSPOT_SECTION,     /* "main code" or "stub code": `text`, and `code` has its place. */
    HOTSPOT_METHOD,      /* "# {method}": `code` has its name and signature. */
    HOTSPOT_STUB,        /* The head of a stub or of a part of the interpreter: `code`, perhaps without its place. */
    HOTSPOT_DECODING,    /* A compiled method's instructions follow. */
    HOTSPOT_NMETHOD,     /* LogCompilation's element for a compilation: `code`. */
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

/* Appends the bytes of "4883 ec20 | 4c8b", as it is printed without hsdis. False, and nothing, for other text. */
bool hotspot_bytes_parse(const char *text, struct buffer *bytes);

/* Replaces XML's entities, in place. */
void hotspot_unescape(char *line);
