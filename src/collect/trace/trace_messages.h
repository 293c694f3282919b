/* Messages for the user, from any thread of a trace. Each text is given once. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <pthread.h>

struct trace_messages {
    pthread_mutex_t lock;
    VECTOR(const char *) all;
    size_t taken;
    struct arena arena;
};

#define TRACE_MESSAGES_EMPTY ((struct trace_messages){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Adds a message, unless the same text has been added before. */
void trace_messages_add(struct trace_messages *messages, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the oldest message that has not been taken, which the list owns, or NULL if there is none. */
const char *trace_messages_take(struct trace_messages *messages);

void trace_messages_free(struct trace_messages *messages);
