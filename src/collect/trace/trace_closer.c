#include "collect/trace/trace_closer.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

static void *close_queued(void *context)
{
    const struct trace_closer *closer = context;
    int fd;
    for (ssize_t got; (got = read(closer->queue[0], &fd, sizeof fd)) == sizeof fd || (got < 0 && errno == EINTR);)
        if (got > 0)
            close(fd);
    return NULL;
}

void trace_closer_start(struct trace_closer *closer)
{
    if (file_pipe(closer->queue, 0))
        return;
    while (closer->thread_count < COUNT_OF(closer->threads) &&
           pthread_create(&closer->threads[closer->thread_count], NULL, close_queued, closer) == 0)
        closer->thread_count++;
    if (!closer->thread_count) {
        file_close(&closer->queue[0]);
        file_close(&closer->queue[1]);
    }
}

void trace_closer_add(struct trace_closer *closer, int fd)
{
    if (!closer->thread_count || file_write_all(closer->queue[1], &fd, sizeof fd))
        close(fd);
}

void trace_closer_stop(struct trace_closer *closer)
{
    if (!closer->thread_count)
        return;
    file_close(&closer->queue[1]);
    while (closer->thread_count)
        pthread_join(closer->threads[--closer->thread_count], NULL);
    file_close(&closer->queue[0]);
}
