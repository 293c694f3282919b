/* What the agent knows of one Java method. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* An entry in the methods of the line table that compilation number `compilation` is building. */
struct table_entry {
    uint64_t compilation;
    uint32_t index;
};

/* Where some of a method's lines are from, if that is not the method in its own file. */
struct line_origin {
    struct line_origin *next;
    struct table_entry entry;
    const char *file;
    char name[];
};

struct line_start {
    jint bci;
    uint32_t line;
    uint32_t call_line;         /* If the line is an inline function's, this is the method's own line that calls it. */
    struct line_origin *origin; /* This is NULL for the method's own lines. */
};

struct method {
    jmethodID id;
    const char *name; /* An example is "java.lang.String::hashCode". */
    const char *signature, *file;
    bool is_native;
    bool has_sent_layout; /* The layout of its class has been asked for. */
    jint class_version;   /* All this was read from that version of the class. */
    uint64_t checked_in;  /* The class still had that version in this compilation. */
    /* bytecodes.c fetches these when it first needs them. */
    bool has_bytecodes, has_pool;
    jint size;
    unsigned char *bytecodes;
    const struct constant_pool *pool;
    struct table_entry entry;
    struct line_origin *origins;
    uint32_t line_count;
    struct line_start lines[]; /* They are in order of bci. */
};
