/* Waits for a process's perf map, and reads it while it grows. */
#pragma once

#include "collect/jit/load_merger.h"
#include "collect/os/process_view.h"
#include "formats/perf_map.h"

/* Start with all zeros but for an `fd` of -1. */
struct perf_map_follower {
    int fd;
    int refusal; /* Why a map that is there could not be opened: an errno. */
    uint64_t offset;
    struct perf_map map;
};

/* Where perf looks for it, as the process sees that place. */
NEVER_NULL char *perf_map_path(const struct process_view *view);

void perf_map_follower_drain(struct perf_map_follower *follower, struct process_view *view, struct load_merger *merger,
                             bool has_ended);

/* After the last drain: says what could not be read. */
void perf_map_follower_finish(const struct perf_map_follower *follower, const struct process_view *view,
                              struct writer *writer);

void perf_map_follower_free(struct perf_map_follower *follower);
