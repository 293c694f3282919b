/*
 * Stores the generated code that one file describes, in the sampled process that it belongs to. All of it is stored,
 * as it comes, so that a file of any size streams and code without samples can be listed.
 */
#pragma once

#include "formats/code_load.h"
#include "import/common/import_state.h"
#include "import/common/input.h"

/* What is kept in memory of a piece of code. */
struct imported_code {
    const struct input *input;
    const char *name;
    uint64_t id, address, size, entry_offset;
    uint64_t contents; /* This is a hash of its bytes and its compile id. */
};

/* Set `import`, `input` and `missing`, and leave the rest zero. */
struct code_file {
    struct import *import;
    const struct input *input;
    const char *missing; /* This says why a load has no bytes. */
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
    TIMING_NONE,     /* It has no time, so the last code at an address gets the samples. */
    TIMING_FALLBACK, /* It has no time, and is left out where another file has described code. */
};

/* Stores a piece of code. Returns its id, or 0 if it is left out, as a repeat is. */
uint64_t code_file_add(struct code_file *file, const struct code_load *load, enum code_timing timing);

/* Adds a diagnostic if the file does not seem to belong to the samples. */
void code_file_finish(const struct code_file *file);
