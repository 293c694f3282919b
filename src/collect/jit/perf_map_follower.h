/* Waits for a process's perf map, and reads it while it grows. */
#pragma once

#include "collect/jit/load_merger.h"
#include "collect/os/process_view.h"
#include "formats/perf_map.h"

/* Set `fd` to -1, and leave the rest zero. */
struct perf_map_follower {
    int fd;
    int refusal; /* This errno says why a map that is there could not be opened. */
    uint64_t offset;
    struct perf_map map;
};

/* Returns the path at which perf looks for the map, as the process sees it. The caller frees it. */
NEVER_NULL char *perf_map_path(const struct process_view *view);

void perf_map_follower_drain(struct perf_map_follower *follower, struct process_view *view, struct load_merger *merger,
                             bool has_ended);

/* Adds diagnostics for what could not be read. Call it after the last drain. */
void perf_map_follower_finish(const struct perf_map_follower *follower, const struct process_view *view,
                              struct writer *writer);

void perf_map_follower_free(struct perf_map_follower *follower);
