#include "collect/trace/trace_detacher.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

static void *close_queued(void *context)
{
    const struct trace_detacher *detacher = context;
    int fd;
    for (ssize_t got; (got = read(detacher->queue[0], &fd, sizeof fd)) == sizeof fd || (got < 0 && errno == EINTR);)
        if (got > 0)
            close(fd);
    return NULL;
}

void trace_detacher_start(struct trace_detacher *detacher)
{
    if (file_pipe(detacher->queue, 0))
        return;
    while (detacher->thread_count < COUNT_OF(detacher->threads) &&
           pthread_create(&detacher->threads[detacher->thread_count], NULL, close_queued, detacher) == 0)
        detacher->thread_count++;
    if (!detacher->thread_count) {
        file_close(&detacher->queue[0]);
        file_close(&detacher->queue[1]);
    }
}

void trace_detacher_add(struct trace_detacher *detacher, int fd)
{
    if (!detacher->thread_count || file_write_all(detacher->queue[1], &fd, sizeof fd))
        close(fd);
}

void trace_detacher_stop(struct trace_detacher *detacher)
{
    if (!detacher->thread_count)
        return;
    file_close(&detacher->queue[1]);
    while (detacher->thread_count)
        pthread_join(detacher->threads[--detacher->thread_count], NULL);
    file_close(&detacher->queue[0]);
}
