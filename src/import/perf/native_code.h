/* The code that a perf.data's mappings lead to: binaries, the kernel, and the descriptions of generated code. */
#pragma once

#include "capture/capture.h"
#include "import/perf/recorded_kernel.h"

struct native_code {
    struct recorded_run run; /* This is the run of the file that is being read. */
    struct capture *capture;
    struct recorded_kernel *kernel;
    struct map jitdumps; /* This tells, by path and pid, whether a jitdump was found. */
    uint64_t unverified_count;
};

/* Starts on a file. All files of an import share one native_code, which the first call makes and the import owns. */
NEVER_NULL struct native_code *native_code_begin(struct recorded_run run);

/* Takes a mapping in a process, which may be of a binary, a jitdump, or a file that perf inject made. */
void native_code_map(struct native_code *native, struct mapping_event mapping);

/* Looks for the perf maps of a file's processes. Call it after the file's last record. */
void native_code_end(struct native_code *native);

/* Stores the line tables, after the last file. Like native_code_free, it accepts NULL. */
void native_code_finish(struct native_code *native);
void native_code_free(struct native_code *native);
