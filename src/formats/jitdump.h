/*
 * Parses a jitdump (Linux: tools/perf/Documentation/jitdump-specification.txt), one record at a time, so that a file
 * can be followed while it grows. Nothing in it is trusted.
 */
#pragma once

#include "formats/code_event.h"
#include "formats/jitdump_lines.h"

enum { JITDUMP_RECORD_LIMIT = 2 * CODE_SIZE_LIMIT };

/* All zeros is the start of a file. */
struct jitdump {
    bool has_header;
    uint32_t machine, pid; /* An ELF machine number; the pid in the writer's own namespace. */
    uint64_t created;      /* On whichever clock the writer liked. */
    bool is_from_v8;
    bool counts_cycles;  /* Then its times are not nanoseconds. */
    const char *problem; /* After JITDUMP_CORRUPT: what is wrong. */
    struct jitdump_lines lines;
};

struct code_move {
    uint64_t from, to;
};

struct jitdump_entry {
    enum { JITDUMP_OTHER, JITDUMP_LOAD, JITDUMP_MOVE } kind;
    size_t size; /* What it takes up in the file. */
    uint64_t time;
    uint32_t pid;          /* A forked child may write to its parent's file. */
    struct code_load load; /* Valid until the next call. */
    struct code_move move;
};

enum jitdump_status {
    JITDUMP_PARSED,
    JITDUMP_END, /* No input, or the zeros of a file that was sized in advance. */
    JITDUMP_INCOMPLETE,
    JITDUMP_CORRUPT,
};

/* Parses the header or record at the start of `input`. Only JITDUMP_PARSED uses any of it up. */
enum jitdump_status jitdump_parse(struct jitdump *dump, struct bytes input, struct jitdump_entry *entry);

/*
 * After JITDUMP_CORRUPT, in a file that has its header: how much of `input` to skip. True if a load starts there;
 * if not, search on from there when there is more input.
 */
bool jitdump_find_load(const struct jitdump *dump, struct bytes input, size_t *skip);

/* The time of the record that jitdump_parse would take next, or 0. */
uint64_t jitdump_next_time(const struct jitdump *dump, struct bytes input);

/* By the name that uname gives, or "". */
const char *jitdump_architecture(const struct jitdump *dump);

/* Whether a path is a jitdump's, by the rule that perf has: it ends in jit-PID.dump. Gives that pid, or 0. */
uint32_t jitdump_pid_in_path(const char *path);

void jitdump_free(struct jitdump *dump);
