/* Messages for the user, from any thread of a trace. Each text is given once. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <pthread.h>

struct trace_notices {
    pthread_mutex_t lock;
    VECTOR(const char *) all;
    size_t taken;
    struct arena arena;
};

#define TRACE_NOTICES_EMPTY ((struct trace_notices){PTHREAD_MUTEX_INITIALIZER})

void trace_notices_add(struct trace_notices *notices, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL if there is no new one. */
const char *trace_notices_take(struct trace_notices *notices);

void trace_notices_free(struct trace_notices *notices);
