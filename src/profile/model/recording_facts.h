/* What a recording says about its run and about its own state, whichever samples are selected. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

typedef VECTOR(const char *) name_vector;

enum sampling_method {
    SAMPLED_OTHERWISE,
    SAMPLED_BY_PERF,
    SAMPLED_BY_TIMER,
    SAMPLED_BY_DTRACE,
    SAMPLED_BY_IMPORTED_TOOL
};

/* The strings are interned, and NULL where the recording has none. */
struct run_properties {
    const char *command, *architecture, *system, *processor, *sampler;
    enum sampling_method method; /* It is the kind that `sampler` names. */
    const char *sampler_reason;  /* This says why the usual sampler could not be used. */
    const char *folder;          /* This is the folder that hotasm ran in. */
    uint64_t date;               /* It counts seconds since 1970, and is 0 if not known. */
};

/* Counts what could not be read. */
struct damage {
    uint64_t truncated_recordings, frames, records;
};
