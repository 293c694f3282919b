/*
 * Parses a jitdump (Linux: tools/perf/Documentation/jitdump-specification.txt), one record at a time, so that a file
 * can be followed while it grows. Nothing in it is trusted.
 */
#pragma once

#include "formats/code_load.h"
#include "formats/jitdump_lines.h"

enum { JITDUMP_RECORD_LIMIT = 2 * CODE_SIZE_LIMIT };

/* A zeroed struct is the start of a file. */
struct jitdump {
    bool has_header;
    uint32_t machine, pid; /* These are an ELF machine number, and the pid in the writer's own namespace. */
    uint64_t created;      /* This time is on whichever clock the writer chose. */
    bool is_from_v8;
    bool counts_cycles;  /* Its times are counts of cycles, and not nanoseconds. */
    const char *problem; /* After JITDUMP_CORRUPT, this says what is wrong. */
    struct jitdump_lines lines;
};

struct code_move {
    uint64_t from, to;
};

struct jitdump_entry {
    enum { JITDUMP_OTHER, JITDUMP_LOAD, JITDUMP_MOVE } kind;
    size_t size; /* The entry takes up this many bytes of the file. */
    uint64_t time;
    uint32_t pid;          /* A forked child may write to its parent's file. */
    struct code_load load; /* It is valid until the next call. */
    struct code_move move;
};

enum jitdump_status {
    JITDUMP_PARSED,
    JITDUMP_END, /* There is no input, or only the zeros of a file that was sized in advance. */
    JITDUMP_INCOMPLETE,
    JITDUMP_CORRUPT,
};

/* Parses the header or record at the start of `input`. Only JITDUMP_PARSED uses any of it up. */
enum jitdump_status jitdump_parse(struct jitdump *dump, struct bytes input, struct jitdump_entry *entry);

/*
 * Searches a damaged file, whose header has been parsed, for a load. Gives the number of bytes to skip, and returns
 * true if a load starts there. If not, search on from there when there is more input.
 */
bool jitdump_find_load(const struct jitdump *dump, struct bytes input, size_t *skip);

/* Returns the time of the record that jitdump_parse would take next, or 0. */
uint64_t jitdump_next_time(const struct jitdump *dump, struct bytes input);

/* Returns the file's architecture by the name that uname gives it, or "". */
const char *jitdump_architecture(const struct jitdump *dump);

/* Returns the pid in a path that ends in jit-PID.dump, which is how perf tells a jitdump, or else 0. */
uint32_t jitdump_pid_in_path(const char *path);

void jitdump_free(struct jitdump *dump);
