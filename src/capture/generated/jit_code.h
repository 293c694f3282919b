/*
 * One process's generated code. All that is loaded waits in memory, and only what a sample may belong to goes into
 * the recording. Which code a sample does belong to is decided by `profile`, from the recorded times.
 */
#pragma once

#include "base/map.h"
#include "base/range_map.h"
#include "capture/code/code_bytes.h"
#include "capture/generated/heir_code.h"
#include "formats/code_load.h"
#include "unwind/address_space.h"

/* One piece of generated code, as its runtime described it. */
struct jit_blob;

/* Set `writer`, `isa`, `pid` and `namer`, and leave the rest as zeros. */
struct jit_code {
    struct writer *writer;
    const struct isa *isa;
    uint32_t pid;
    struct address_namer namer; /* This names the call targets of stored code. */
    struct range_map blobs;
    size_t held;
    bool is_full;
    uint32_t mounting_frame_size; /* A JVM puts a frame of this size between a virtual thread's and its carrier's. */
    uint64_t inherited_until;     /* Forked children still have the code that was loaded before this time. */
    uint32_t sampled_heir; /* This child was last seen in the code, and still has it once the parent has ended. */
    struct heir_code heirs;
    uint64_t lowest, highest; /* Every blob that was ever loaded lies between these addresses. */
    /*
     * This holds the time of the last sample in each cell and block of addresses, for loads that are reported after
     * their samples.
     */
    struct map last_sampled;
};

/*
 * Adds a copy of the code, in place of any that it overlaps. With `gets_patched`, sampled code is read again from the
 * process, so that calls show their real targets.
 */
void jit_code_load(struct jit_code *jit, const struct code_load *load, bool gets_patched);
void jit_code_unload(struct jit_code *jit, uint64_t address, uint64_t time);

/* Returns the last code that was loaded at an address, even if it is unloaded, or NULL. A later load may free it. */
struct jit_blob *jit_code_find(const struct jit_code *jit, uint64_t address);

/* The pointers lead into the blob. */
struct jit_blob_facts {
    const struct code_record *code;
    const struct frame_layout *layout;
    const uint8_t *bytes; /* This is NULL if the runtime gave no bytes. */
    uint64_t unload_time;
};

struct jit_blob_facts jit_blob_facts(const struct jit_blob *blob);

/* Appends the name of an address inside the blob, or nothing if the blob has been unloaded. */
void jit_blob_name(const struct jit_blob *blob, uint64_t address, struct buffer *out);

/*
 * Stores the code of a sample. `blob` is what jit_code_find gives for the address. If that is NULL, the time is
 * remembered, so that code which is reported later at this address is stored. Returns true the first few times that
 * the code turns out to be hot.
 */
bool jit_code_sample(struct jit_code *jit, struct jit_blob *blob, uint64_t address, uint64_t time);

/* Takes what a forked child has in memory at a sample, and records where that is not this process's code. */
void jit_code_add_heir_cell(struct jit_code *jit, const struct heir_cell *cell);

void jit_code_free(struct jit_code *jit);
