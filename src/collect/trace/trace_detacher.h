/* Detaches probes on threads of its own: each close waits for the kernel, for tens of milliseconds. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* All zeros is stopped. */
struct trace_detacher {
    int queue[2];
    pthread_t threads[16];
    size_t thread_count;
};

void trace_detacher_start(struct trace_detacher *detacher);

/* Closes it at once if there are no threads. */
void trace_detacher_add(struct trace_detacher *detacher, int fd);

/* Returns when all are closed. */
void trace_detacher_stop(struct trace_detacher *detacher);
