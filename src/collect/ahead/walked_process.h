/* A live process, as a walk of the look-ahead sees it. */
#pragma once

#include "capture/capture.h"
#include "capture/os/live_memory.h"
#include "lookahead/look_ahead.h"
#include "unwind/unwinder.h"

/* The names that a recording has been given so far. Set `writer`, and leave the rest as zeros. */
struct walk_names {
    struct writer *writer;
    struct map ids;
    uint64_t count, size;
};

struct walked_process {
    struct capture *capture;
    const struct call_convention *convention;
    register_list callers; /* These are of the snapshot of the current walk. */
    struct walk_names *names;
    struct live_memory memory;
    struct map
        sampled; /* This counts the samples in small and in large cells, and numbers the latest in each large one. */
    uint64_t sample_count, sampled_at;
    uint64_t deadline;                   /* The current walk must end at this time. */
    struct process_knowledge *knowledge; /* This is made for the first walk. */
};

void walked_process_add_sample(struct walked_process *process, const struct sample *sample);

/* Sets the space, the knowledge and what else a request says of the process. */
void walked_process_prepare(struct walked_process *process, struct walk_request *request);

struct memory_source walked_process_memory(struct walked_process *process);

void walked_process_free(struct walked_process *process);
