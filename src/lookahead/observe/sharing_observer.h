/* Finds the cache lines that two threads of one process keep touching, by holding their walks against each other. */
#pragma once

#include "lookahead/observe/tally.h"

enum { BUSY_LINE_SLOTS = 512 };

struct line_touch {
    uint64_t line, time, tid;
    uint64_t read_bytes, written_bytes;
    uint64_t address; /* This is that of an instruction that wrote there, or else of one that read. */
    uint32_t count;
};

/* The lines that one walk touched most. All zeros is empty. */
struct sharing_observer {
    struct line_touch lines[BUSY_LINE_SLOTS];
};

/* The lines that a process's recent walks touched most. All zeros is empty. */
struct touched_lines {
    struct map by_line;
    struct arena arena;
};

/* Replaces what it had. */
void sharing_observer_take(struct sharing_observer *observer, const struct walk_slice *slice);

void sharing_observer_finish(const struct sharing_observer *observer, struct touched_lines *touched,
                             const struct sample *start, struct observations *out);

void touched_lines_free(struct touched_lines *touched);
