/* Detaches probes on threads of its own: each close waits for the kernel, for tens of milliseconds. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* All zeros is a detacher that is stopped. */
struct trace_detacher {
    int queue[2];
    pthread_t threads[16];
    size_t thread_count;
};

void trace_detacher_start(struct trace_detacher *detacher);

/* Takes over a probe's descriptor, and has a thread close it. If there are no threads, it is closed at once. */
void trace_detacher_add(struct trace_detacher *detacher, int fd);

/* Waits until all descriptors are closed, and ends the threads. */
void trace_detacher_stop(struct trace_detacher *detacher);
