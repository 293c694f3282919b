/*
 * Samples from tools that have already named their frames, and give no mappings and no code. Their addresses may be
 * absolute, relative or absent, so each function gets a made-up address of its own in the recording, and keeps the
 * address that it came with only for show. Frames in generated code stay where they are if another file may describe
 * them.
 */
#pragma once

#include "import/common/named_functions.h"

struct named_sample {
    uint64_t time;   /* The time is in nanoseconds, and is 0 if the file has no times. */
    uint64_t period; /* This is its weight, where 0 means 1. */
    /* It stands for this many equal samples, where 0 means 1. Each is written, so keep the count within reason. */
    uint64_t count;
    uint32_t pid, tid;
    uint16_t event; /* import_event gives this id. */
    bool exact;
    const char *thread_name;
    /*
     * The innermost frame comes first, and so do the kernel's. Callers have return addresses. A sample without frames
     * is [unknown].
     */
    const struct named_frame *frames;
    size_t frame_count;
};

void named_sample_add(struct import *import, const struct named_sample *named);

/* Stores the functions. Call it after all files have been read. */
void named_frames_finish(struct import *import);

void named_frames_free(struct named_frames *frames);
