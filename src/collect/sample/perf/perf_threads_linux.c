#include "collect/sample/perf/perf_threads.h"

#include "base/clock.h"
#include "base/text.h"

#define SEARCH_INTERVAL (40 * MILLISECOND)

static void write_name(const struct sample_sink *sink, pid_t pid, pid_t thread, uint64_t time)
{
    AUTO_FREE char *name = process_thread_name(pid, thread);
    writer_add(
        sink->writer,
        &(struct record){.type = RECORD_THREAD_NAME,
                         .thread_name = {.time = time, .pid = (uint64_t)pid, .tid = (uint64_t)thread, .name = name}});
}

void perf_threads_replay(const struct sample_sink *sink, pid_t pid, uint64_t time)
{
    AUTO(vector_free) thread_list threads = {0};
    capture_read_mappings(sink->capture, (uint32_t)pid, time);
    process_list_threads(pid, &threads);
    vector_each (thread, &threads)
        write_name(sink, pid, *thread, time);
}

void perf_threads_follow(struct perf_threads *threads, const struct perf_record *record, size_t buffer_index)
{
    struct perf_setup *setup = threads->readings->setup;
    /* A thread that calls exec takes over the number of its process. */
    if (setup->is_by_thread && record->kind == PERF_NAME && record->name.is_exec)
        setup->buffers.items[buffer_index].thread = (pid_t)record->name.thread.tid;
    if (!setup->is_by_thread || record->kind != PERF_FORK)
        return;
    threads->births++;
    vector_each (pid, &threads->growing)
        if (*pid == (pid_t)record->task.pid)
            return;
    vector_push(&threads->growing, (pid_t)record->task.pid);
}

/* A new thread may have started others, mapped code or named itself before it had events to tell of that. */
static void take_up_threads(struct perf_threads *threads, pid_t pid, uint64_t time)
{
    struct perf_readings *readings = threads->readings;
    AUTO(vector_free) thread_list present = {0};
    process_list_threads(pid, &present);
    vector_each (thread, &present) {
        if (perf_setup_has_thread(readings->setup, *thread))
            continue;
        perf_intake_pause(readings->intake);
        bool is_added = perf_setup_add_thread(readings->setup, *thread);
        perf_intake_resume(readings->intake);
        threads->added += is_added;
        if (is_added)
            write_name(readings->sink, pid, *thread, time);
    }
    capture_read_mappings(readings->sink->capture, (uint32_t)pid, time);
}

/* All that a ring got before it hung up has been delivered once the horizon has passed that time. */
static void close_ended(struct perf_readings *readings, uint64_t horizon)
{
    bool has_spent = false;
    vector_each (buffer, &readings->setup->buffers) {
        buffer->is_spent = buffer->hung_up_at && buffer->hung_up_at < horizon;
        if (buffer->is_spent)
            perf_readings_take_ring(readings, (size_t)(buffer - readings->setup->buffers.items), horizon, UINT64_MAX);
        has_spent |= buffer->is_spent;
    }
    if (!has_spent)
        return;
    perf_intake_pause(readings->intake);
    perf_setup_close_spent(readings->setup);
    perf_intake_resume(readings->intake);
}

void perf_threads_update(struct perf_threads *threads, uint64_t horizon)
{
    struct perf_readings *readings = threads->readings;
    if (!readings->setup->is_by_thread || horizon >= readings->sink->until ||
        horizon < threads->searched_at + SEARCH_INTERVAL)
        return;
    threads->searched_at = horizon;
    close_ended(readings, horizon);
    vector_each (pid, &threads->growing)
        take_up_threads(threads, *pid, horizon);
    threads->growing.count = 0;
}

void perf_threads_finish(const struct perf_threads *threads)
{
    uint64_t births = MAX(threads->births, threads->added);
    if (births)
        writer_add_diagnostic(
            threads->readings->sink->writer, DIAGNOSTIC_THREADS_MISSED,
            "This process has too many threads for events on every CPU, so new threads and processes were found only "
            "after their first 0.1 s or so. At least %s began, and %s of them could be sampled from then on. Start the "
            "program under hotasm, or raise the open file limit (ulimit -Hn) if it is under 100,000.",
            text_count(births).text, text_count(threads->added).text);
}

void perf_threads_free(struct perf_threads *threads)
{
    vector_free(&threads->growing);
}
