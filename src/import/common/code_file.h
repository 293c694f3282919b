/*
 * Stores the generated code that one file describes, in the sampled process that it belongs to. All of it is stored,
 * as it comes, so that a file of any size streams and code without samples can be listed.
 */
#pragma once

#include "formats/code_event.h"
#include "import/common/import_state.h"
#include "import/common/input.h"

/* What is kept in memory of a piece of code. */
struct imported_code {
    const struct input *input;
    const char *name;
    uint64_t id, address, size, entry_offset;
    uint64_t contents; /* A hash. */
};

/* Start with all zeros but for the first three fields. */
struct code_file {
    struct import *import;
    const struct input *input;
    const char *missing; /* Why a load has no bytes. */
    struct imported_process *process;
    uint32_t claimed_pid;
    uint64_t count;
    bool has_reused_addresses;
};

/* Chooses the process, by the pid that the file gives for itself, which may be 0. Only the first call counts. */
struct imported_process *code_file_bind(struct code_file *file, uint32_t claimed_pid);

enum code_timing {
    TIMING_EXACT,
    TIMING_DOUBTFUL, /* Its time may not be on the samples' clock. */
    TIMING_NONE,     /* The last at an address gets the samples. */
    TIMING_FALLBACK, /* The same, and it is left out where another file has described code. */
};

/* Returns the code's id, or 0 if it is left out, as a repeat is. */
uint64_t code_file_add(struct code_file *file, const struct code_load *load, enum code_timing timing);

/* Says so if the file does not seem to belong to the samples. */
void code_file_finish(const struct code_file *file);
