#include "collect/trace/trace_messages.h"

#include <stdbool.h>

void trace_messages_add(struct trace_messages *messages, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&messages->lock);
    const char *interned = arena_intern(&messages->arena, text);
    bool is_new = true;
    vector_each (earlier, &messages->all)
        is_new &= *earlier != interned;
    if (is_new)
        vector_push(&messages->all, interned);
    pthread_mutex_unlock(&messages->lock);
}

const char *trace_messages_take(struct trace_messages *messages)
{
    pthread_mutex_lock(&messages->lock);
    const char *text = messages->taken < messages->all.count ? messages->all.items[messages->taken++] : NULL;
    pthread_mutex_unlock(&messages->lock);
    return text;
}

void trace_messages_free(struct trace_messages *messages)
{
    vector_free(&messages->all);
    arena_free(&messages->arena);
}
