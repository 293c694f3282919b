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
    /* This counts the samples in small and in large cells. Each large one also has its latest sample and its heat. */
    struct map sampled;
    uint64_t sample_count, sampled_at;
    double flatness;        /* See walk_request. */
    uint64_t deadline;      /* The current walk must end at this time. */
    uint64_t heat_at_start; /* This is the heat of the code that it began in. */
    uint64_t nap_limit;     /* It may wait this long for the process in all, which must be less than a second. */
    uint64_t napped;        /* It has waited this long. */
    struct process_knowledge *knowledge; /* This is made for the first walk. */
};

void walked_process_add_sample(struct walked_process *process, const struct sample *sample);

/* Returns about how many of the process's last 400 samples fell within a few hundred instructions of the address. */
uint64_t walked_process_heat(const struct walked_process *process, uint64_t address);

/* Tells whether there are enough samples near the address for a walk to keep figures of it. */
bool walked_process_is_sampled(const struct walked_process *process, uint64_t address);

/* Tells whether the address is in HotSpot's own library. */
bool walked_process_is_in_runtime(struct walked_process *process, uint64_t address);

/* Sets the space, the knowledge and what else a request says of the process. */
void walked_process_prepare(struct walked_process *process, struct walk_request *request);

struct memory_source walked_process_memory(struct walked_process *process);

void walked_process_free(struct walked_process *process);
