/* Detaches probes on threads of its own: each close waits for the kernel, for tens of milliseconds. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* All zeros is stopped. */
struct trace_closer {
    int queue[2];
    pthread_t threads[16];
    size_t thread_count;
};

void trace_closer_start(struct trace_closer *closer);

/* Closes it at once if there are no threads. */
void trace_closer_add(struct trace_closer *closer, int fd);

/* Returns when all are closed. */
void trace_closer_stop(struct trace_closer *closer);
