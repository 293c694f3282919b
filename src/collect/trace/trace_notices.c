#include "collect/trace/trace_notices.h"

#include <stdbool.h>

void trace_notices_add(struct trace_notices *notices, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&notices->lock);
    const char *interned = arena_intern(&notices->arena, text);
    bool is_new = true;
    vector_each (earlier, &notices->all)
        is_new &= *earlier != interned;
    if (is_new)
        vector_push(&notices->all, interned);
    pthread_mutex_unlock(&notices->lock);
}

const char *trace_notices_take(struct trace_notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    const char *text = notices->taken < notices->all.count ? notices->all.items[notices->taken++] : NULL;
    pthread_mutex_unlock(&notices->lock);
    return text;
}

void trace_notices_free(struct trace_notices *notices)
{
    vector_free(&notices->all);
    arena_free(&notices->arena);
}
