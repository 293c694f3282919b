/* Turns a jitdump's debug records into line tables, and undoes what each writer gets wrong in them. */
#pragma once

#include "base/map.h"
#include "recording/record.h"

/* A zeroed struct is the start of a file. */
struct jitdump_lines {
    bool is_from_v8;
    enum { LINE_BIAS_UNKNOWN, LINE_BIAS_NONE, LINE_BIAS_ELF_HEADER } bias;
    struct map waiting; /* Debug records wait here, by code address, since each comes before its load. */
    size_t waiting_size;
    struct buffer table;
};

/* Copies the body of a debug record. */
void jitdump_lines_keep(struct jitdump_lines *lines, struct bytes body);

/* Returns the encoded line table of this code, which is valid until the next call, and empty if there is none. */
struct bytes jitdump_lines_take(struct jitdump_lines *lines, const struct code_record *code);

void jitdump_lines_free(struct jitdump_lines *lines);
