/* Follows a process's children and libraries on a thread of its own, so that neither it nor the output waits. */
#pragma once

#include "collect/trace/trace_targets.h"
#include "collect/trace/trace_watch.h"

/* Set `targets.selection`, and leave the rest as zeros. */
struct trace_follower {
    struct trace_targets targets;
    struct trace_watch watch;
    pthread_t thread;
    int stop[2];
    bool is_running;
};

/* Watches a process. With `is_running`, also looks into it and the descendants that it has. */
struct error *trace_follower_open(struct trace_follower *follower, uint32_t pid, bool is_running);

/*
 * Attaches the probes and starts the thread. Until trace_follower_close, only that thread may use the selection, apart
 * from its decoders.
 */
struct error *trace_follower_start(struct trace_follower *follower);

/* Stops the thread and detaches. When it returns, no probe fires any more. */
void trace_follower_close(struct trace_follower *follower);
