/* One process that may describe its generated code in jitdumps or a perf map. */
#pragma once

#include "collect/jit/caused_files.h"
#include "collect/jit/jitdump_follower.h"
#include "collect/jit/perf_map_follower.h"

/* Set up `view`, `merger` and `perf_map` as their headers say, and leave the rest zero. */
struct jit_process {
    struct process_view view;
    struct load_merger merger;
    struct perf_map_follower perf_map;
    VECTOR(struct jitdump_follower) dumps;
    struct caused_files caused;
    uint64_t in_program_at; /* This time is after its fork or exec. Code dated earlier would go to another program. */
    uint64_t dumpless_drains;
    bool was_sampled; /* A sample has fallen in its generated code. */
    bool has_ended;
};

/* Starts following a jitdump, which a runtime announces by mapping it. */
void jit_process_add_dump(struct jit_process *process, const struct mapping_event *mapping, const char *path);

/* Does the same for one that is open already, and takes over `fd`. Messages call it by `path`. */
void jit_process_follow_dump(struct jit_process *process, int fd, const char *path);

/* Delivers what it described up to `horizon`; what is new in its files was written after `since`. */
void jit_process_drain(struct jit_process *process, uint64_t since, uint64_t horizon);

/* Delivers what had to wait, and adds the diagnostics. Call it after the last drain. */
void jit_process_finish(struct jit_process *process);

/* Deletes the files that we caused and that we hold open. */
void jit_process_delete_open_files(struct jit_process *process);

/* Deletes the other files that we caused, and frees the process. It uses neither the writer nor capture. */
void jit_process_free(struct jit_process *process);
