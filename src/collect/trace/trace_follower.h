/* Follows a process's children and libraries on a thread of its own, so that neither it nor the output waits. */
#pragma once

#include "collect/trace/trace_targets.h"
#include "collect/trace/trace_watch.h"

/* Start with all zeros but for the targets' selection. */
struct trace_follower {
    struct trace_targets targets;
    struct trace_watch watch;
    pthread_t thread;
    int stop[2];
    bool is_running;
};

/* Watches a process. With `is_running`, also looks into it and the descendants that it has. */
struct error *trace_follower_open(struct trace_follower *follower, uint32_t pid, bool is_running);

/* Attaches. From here until trace_follower_close, the selection is the thread's, but for its decoders. */
struct error *trace_follower_start(struct trace_follower *follower);

/* When it returns, no probe fires any more. */
void trace_follower_close(struct trace_follower *follower);
