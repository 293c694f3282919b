/* What one process's jitdumps and perf map say, merged on its way to capture. */
#pragma once

#include "capture/capture.h"
#include "formats/untimed_code.h"

/* Start with all zeros but for the first four fields. */
struct load_merger {
    struct writer *writer;
    struct capture *capture;
    size_t *memory_left; /* The memory that all processes together may still take up. */
    uint32_t pid;
    size_t memory_taken;
    struct map footprints; /* By address and pid: the most that any code there took up. */
    struct map unmatched;  /* By address and size: timed loads whose line in the perf map has yet to come. */
    struct untimed_code waiting;
    size_t waiting_memory;
};

/* `pid` is that of the process, or of a child that shares its file. */
void load_merger_add_timed(struct load_merger *merger, uint32_t pid, const struct code_load *load);

void load_merger_add_untimed(struct load_merger *merger, const struct code_load *load);

/* The untimed loads added since the last call appeared after `since`. Copies their code from the process. */
void load_merger_date_untimed(struct load_merger *merger, uint64_t since);

/* Delivers the untimed loads that no timed one has made needless. */
void load_merger_deliver_untimed(struct load_merger *merger);

void load_merger_free(struct load_merger *merger);
