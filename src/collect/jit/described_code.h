/* What one process's jitdumps and perf map say, merged on its way to capture. */
#pragma once

#include "capture/capture.h"
#include "formats/untimed_code.h"

/* Start with all zeros but for the first four fields. */
struct described_code {
    struct writer *writer;
    struct capture *capture;
    size_t *room; /* The memory that all processes together may still take up. */
    uint32_t pid;
    size_t taken;
    struct map footprints; /* By address and pid: the most that any code there took up. */
    struct map unmatched;  /* By address and size: timed loads whose line in the perf map has yet to come. */
    struct untimed_code waiting;
    size_t waiting_taken;
};

/* `pid` is that of the process, or of a child that shares its file. */
void described_code_add_timed(struct described_code *described, uint32_t pid, const struct code_load *load);

void described_code_add_untimed(struct described_code *described, const struct code_load *load);

/* The untimed loads added since the last call appeared after `since`. Copies their code from the process. */
void described_code_settle(struct described_code *described, uint64_t since);

/* Delivers the untimed loads that no timed one has made needless. */
void described_code_release(struct described_code *described);

void described_code_free(struct described_code *described);
