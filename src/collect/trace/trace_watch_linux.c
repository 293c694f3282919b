#include "collect/trace/trace_watch.h"

#include "base/file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { RING_SIZE = 256 << 10, SAMPLE_TYPE = PERF_SAMPLE_TID | PERF_SAMPLE_TIME };

/* Returns a software event that counts nothing. Unlike a uprobe, it is safe to inherit. */
static struct perf_event_attr dummy_event(void)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = SAMPLE_TYPE,
        .sample_id_all = 1,
        .exclude_kernel = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = 1,
    };
}

/* The rings belong to events on hotasm itself, so that they outlive any thread of the program. */
struct error *trace_watch_open(struct trace_watch *watch)
{
    struct perf_event_attr attributes = dummy_event();
    int failure = 0;
    for (int cpu = 0; !failure && cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0 && errno == ENODEV)
            continue;
        vector_push(&watch->rings, {.cpu = cpu, .fd = fd});
        failure = fd < 0 ? errno : perf_ring_map(&vector_last(&watch->rings)->ring, fd, RING_SIZE);
    }
    struct error *error = failure ? error_system(failure, "cannot watch for new processes and libraries") : NULL;
    if (failure == EPERM || failure == EACCES || failure == ENOSYS)
        return error_advice(error, "tracing needs perf_event_open; run as root, outside any seccomp filter");
    return error;
}

int trace_watch_add(struct trace_watch *watch, uint32_t thread)
{
    struct perf_event_attr attributes = dummy_event();
    attributes.inherit = attributes.task = attributes.mmap = attributes.mmap2 = 1;
    attributes.comm = attributes.comm_exec = 1;
    vector_each (ring, &watch->rings) {
        int fd = (int)syscall(SYS_perf_event_open, &attributes, thread, ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0)
            return errno;
        vector_push(&watch->events, fd);
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
            return errno;
    }
    return 0;
}

struct change_listener {
    trace_change_visitor *visit;
    void *context;
};

static void deliver(void *context, struct bytes bytes, uint32_t tag, uint64_t time)
{
    const struct change_listener *listener = context;
    struct perf_record record;
    perf_record_parse(bytes, SAMPLE_TYPE, &record);
    listener->visit(listener->context, &record);
}

void trace_watch_drain(struct trace_watch *watch, trace_change_visitor *visit, void *context)
{
    vector_each (ring, &watch->rings) {
        for (struct cursor records = cursor_over(perf_ring_take(&ring->ring, 0, &watch->queue.bytes));
             cursor_left(&records);) {
            struct bytes bytes = perf_record_take(&records);
            struct perf_record record;
            if (perf_record_parse(bytes, SAMPLE_TYPE, &record))
                perf_queue_add_in_place(&watch->queue, bytes, 0, record.time);
        }
    }
    perf_queue_deliver_until(&watch->queue, UINT64_MAX, deliver,
                             &(struct change_listener){.visit = visit, .context = context});
}

void trace_watch_close(struct trace_watch *watch)
{
    vector_each (event, &watch->events)
        file_close(event);
    vector_each (ring, &watch->rings) {
        perf_ring_unmap(&ring->ring);
        file_close(&ring->fd);
    }
    vector_free(&watch->events);
    vector_free(&watch->rings);
    perf_queue_free(&watch->queue);
}
