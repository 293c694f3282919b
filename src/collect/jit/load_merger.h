/*
 * Merges the loads in one process's jitdumps, which have times, with those in its perf map, and passes them to capture.
 */
#pragma once

#include "capture/capture.h"
#include "formats/untimed_code.h"

/* Set `writer`, `capture`, `memory_left` and `pid`, and leave the rest zero. */
struct load_merger {
    struct writer *writer;
    struct capture *capture;
    size_t *memory_left; /* All processes share this budget. */
    uint32_t pid;
    size_t memory_taken;
    struct map footprints; /* This holds the most memory that any code took up, by address and pid. */
    /* This counts, by address and size, the timed loads whose line in the perf map has yet to come. */
    struct map unmatched;
    struct untimed_code waiting;
    size_t waiting_memory;
};

/* Delivers a load at once. `pid` is that of the process, or of a child that shares its file. */
void load_merger_add_timed(struct load_merger *merger, uint32_t pid, const struct code_load *load);

void load_merger_add_untimed(struct load_merger *merger, const struct code_load *load);

/*
 * Dates the untimed loads that were added since the last call, which appeared after `since`, and copies their code from
 * the process.
 */
void load_merger_date_untimed(struct load_merger *merger, uint64_t since);

/* Delivers the untimed loads that no timed one has made needless. */
void load_merger_deliver_untimed(struct load_merger *merger);

void load_merger_free(struct load_merger *merger);
