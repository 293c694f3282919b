/* The stages between a sampler and the recording: a snapshot is unwound, and its sample goes to capture. */
#pragma once

#include "base/map.h"
#include "collect/ahead/ahead_tracker.h"
#include "collect/waits/wait_tracker.h"

struct sample_sink {
    struct writer *writer;
    struct capture *capture;
    uint64_t started;          /* The run, and any --delay, began at this time. */
    uint64_t from, until;      /* Samples outside [from, until) are dropped. */
    bool sampler_names_kernel; /* If set, capture does not look for the code of kernel samples. */
    bool with_stacks;
    struct stack_walker walker;
    struct wait_tracker waits;
    struct ahead_tracker *ahead; /* This is NULL without look-ahead. */
    struct map weights_by_pid;   /* This sums the periods of each process's samples. */
};

/* Opens a sink that keeps all samples, and must not be moved. It owns its capture, and the writer stays the caller's.
 */
void sink_open(struct sample_sink *sink, struct writer *writer, bool with_stacks);

/* Runs the stages on a snapshot, which they may change, and records its sample. */
void sink_add_snapshot(struct sample_sink *sink, struct snapshot *snapshot);

/* Offers the look-ahead a snapshot that stands for this much CPU time. It is not recorded as a sample. */
void sink_offer_snapshot(struct sample_sink *sink, struct snapshot *snapshot, uint64_t cpu_time);

/* Records a loss, unless it is empty or lies before `from`. */
void sink_add_loss(const struct sample_sink *sink, struct loss_record loss);

/* Returns how long snapshots may wait for the stages, which read the process. It is 0 if each should come at once. */
uint64_t sink_patience(const struct sample_sink *sink, uint64_t now);

/* A sink that is all zeros may be closed too. */
void sink_close(struct sample_sink *sink);
