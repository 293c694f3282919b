#include "collect/trace/trace_follower.h"

#include "base/file.h"
#include "collect/trace/trace_process.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>

struct error *trace_follower_open(struct trace_follower *follower, uint32_t pid, bool is_running)
{
    TRY(trace_watch_open(&follower->watch));
    AUTO(vector_free) thread_list processes = {0};
    vector_push(&processes, (pid_t)pid);
    for (size_t i = 0; i < processes.count; i++) {
        uint32_t process = (uint32_t)processes.items[i];
        AUTO(vector_free) thread_list threads = {0};
        process_list_threads((pid_t)process, &threads);
        vector_each (thread, &threads) {
            int failure = trace_watch_add(&follower->watch, (uint32_t)*thread);
            if (failure && failure != ESRCH)
                return error_system(failure, "cannot watch process %u for children and libraries", process);
        }
        /* This comes after the watch is on, so that nothing falls between the two. */
        trace_targets_add(&follower->targets, process, is_running);
        trace_process_children(process, &processes);
    }
    trace_selection_update(follower->targets.selection);
    return NULL;
}

/* Waits, and then marks the processes that have ended. Returns false when the follower is asked to stop. */
static bool wait_for_change(struct trace_follower *follower)
{
    AUTO(vector_free) VECTOR(struct pollfd) watched = {0};
    int timeout = -1;
    vector_each (target, &follower->targets.all) {
        vector_push(&watched, {.fd = (*target)->end_fd, .events = POLLIN});
        timeout = (*target)->end_fd < 0 ? 0 : timeout;
    }
    vector_each (ring, &follower->watch.rings)
        vector_push(&watched, {.fd = ring->fd, .events = POLLIN});
    vector_push(&watched, {.fd = follower->stop[0], .events = POLLIN});
    poll(watched.items, watched.count, timeout);
    for (size_t i = 0; i < follower->targets.all.count; i++)
        follower->targets.all.items[i]->has_ended = watched.items[i].revents || watched.items[i].fd < 0;
    return !vector_last(&watched)->revents;
}

static void apply_change(void *targets, const struct perf_record *change)
{
    trace_targets_apply(targets, change);
}

static void *follow(void *context)
{
    struct trace_follower *follower = context;
    /*
     * This thread races the program to each new process and library, and is otherwise asleep. If the priority is
     * refused, it is only slower.
     */
    pthread_setschedparam(pthread_self(), SCHED_FIFO,
                          &(struct sched_param){.sched_priority = sched_get_priority_min(SCHED_FIFO)});
    for (bool goes_on = true; goes_on;) {
        goes_on = wait_for_change(follower);
        /* A process that has ended has no more changes to come than these. */
        trace_watch_drain(&follower->watch, apply_change, &follower->targets);
        trace_targets_attach(&follower->targets);
        trace_targets_remove_ended(&follower->targets);
    }
    return NULL;
}

struct error *trace_follower_start(struct trace_follower *follower)
{
    trace_detacher_start(&follower->targets.detacher);
    trace_targets_attach(&follower->targets);
    TRY(TAKE(follower->targets.first_failure));
    int failure = file_pipe(follower->stop, 0);
    failure = failure ? failure : pthread_create(&follower->thread, NULL, follow, follower);
    follower->is_running = !failure;
    return failure ? error_system(failure, "cannot start a thread") : NULL;
}

void trace_follower_close(struct trace_follower *follower)
{
    if (follower->is_running) {
        file_close(&follower->stop[1]);
        pthread_join(follower->thread, NULL);
        file_close(&follower->stop[0]);
    }
    follower->is_running = false;
    trace_watch_close(&follower->watch);
    trace_targets_close(&follower->targets);
}
