/* The code that a perf.data's mappings lead to: binaries, the kernel, and the descriptions of generated code. */
#pragma once

#include "capture/capture.h"
#include "import/perf/recorded_kernel.h"

struct native_code {
    struct recorded_run run; /* Of the file that is being read. */
    struct capture *capture;
    struct recorded_kernel *kernel;
    struct map jitdumps; /* By pid and folder: whether it was found. */
    uint64_t unverified_count;
};

/* Several files share one, which the first makes. */
NEVER_NULL struct native_code *native_code_begin(struct recorded_run run);

void native_code_map(struct native_code *native, struct mapping_event mapping);

/* After a file's last record: looks for the perf maps of its processes. */
void native_code_end(struct native_code *native);

/* These take NULL. */
void native_code_finish(struct native_code *native);
void native_code_free(struct native_code *native);
