/* The stages between a sampler and the recording: a snapshot's stack is repaired, and its sample goes to capture. */
#pragma once

#include "base/map.h"
#include "capture/capture.h"
#include "collect/sample/stack_repair.h"

struct sample_sink {
    struct writer *writer;
    struct capture *capture;
    uint64_t from, until;      /* Samples outside [from, until) are dropped. */
    bool sampler_names_kernel; /* If set, capture does not look for the code of kernel samples. */
    bool repairs_stacks;
    struct stack_repair stack_repair;
    struct map weights_by_pid; /* This sums the periods of each process's samples. */
};

/* Returns a sink that keeps all samples. It owns its capture, and the writer stays the caller's. */
struct sample_sink sink_open(struct writer *writer);

/* Runs the stages on a snapshot, which they may change, and records its sample. */
void sink_add_snapshot(struct sample_sink *sink, struct snapshot *snapshot);

/* Records a loss, unless it is empty or lies before `from`. */
void sink_add_loss(const struct sample_sink *sink, struct loss_record loss);

/* Writes a diagnostic if a notable share of the stacks could not be repaired. */
void sink_diagnose(const struct sample_sink *sink);

/* A sink that is all zeros may be closed too. */
void sink_close(struct sample_sink *sink);
