/*
 * Samples from tools that have already named their frames, and give no mappings and no code. Their addresses may be
 * absolute, relative or absent, so each function gets a place of its own in the recording, and keeps the address that
 * it came with only for show. Frames in generated code stay where they are if another file may describe them.
 */
#pragma once

#include "import/common/named_functions.h"

struct named_sample {
    uint64_t time;   /* In nanoseconds. 0 if the file has no times. */
    uint64_t period; /* Its weight; 0 is 1. */
    uint64_t count;  /* It stands for this many equal samples; 0 is 1. Each is written, so keep it within reason. */
    uint32_t pid, tid;
    uint16_t event; /* From import_event. */
    bool exact;
    const char *thread_name;
    /* Innermost first, the kernel's first; the callers' are return addresses. With none, the sample is [unknown]. */
    const struct named_frame *frames;
    size_t frame_count;
};

void named_sample_add(struct import *import, const struct named_sample *named);

/* Stores the functions. Call it after all files have been read. */
void named_frames_finish(struct import *import);

void named_frames_free(struct named_frames *frames);
