#include "collect/count/counting.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/count/counters.h"
#include "collect/os/host.h"
#include "collect/os/signals.h"
#include "collect/program/mark_file.h"
#include "recording/mark_pairing.h"

#include <poll.h>
#include <unistd.h>

#define ATTACHED_TICK (50 * MILLISECOND)

struct counting {
    const struct counting_options *options;
    struct counts *counts;
    struct workspace workspace;
    struct mark_file marks;
    int marks_wakeup;
    struct launch_plan plan;
    struct target target;
    struct counters *counters;
    struct counted_run run;
    struct mark_pairing window;
    /* The open span began at `begun_at`, and the counters were read for that at `begin_read_at`. */
    uint64_t begun_at, begin_read_at;
    uint64_t read_at;
};

static void read_counters(struct counting *counting)
{
    counters_read(counting->counters);
    counting->read_at = clock_now();
}

static void end_span(struct counting *counting, uint64_t time)
{
    counters_stop(counting->counters);
    counting->run.duration += saturating_subtract(time, counting->begun_at);
}

static void end_window(struct counting *counting, uint64_t time)
{
    /* The window ended before the counters were first read, so they would have counted something else. */
    if (counting->begin_read_at >= time) {
        counting->run.missed_windows++;
    } else {
        end_span(counting, time);
        counting->run.windows++;
        counting->run.operations = saturating_add(counting->run.operations, counting->window.operations);
        counting->run.lateness += saturating_subtract(counting->begin_read_at, counting->begun_at) +
                                  saturating_subtract(counting->read_at, time);
    }
}

static void on_mark(void *context, const struct mark_record *mark)
{
    struct counting *counting = context;
    if (!text_equal(mark->name, counting->counts->window))
        return;
    enum mark_effect effect = mark_pairing_add(&counting->window, mark);
    counting->run.marks_are_unmatched |= effect == MARK_IS_STRAY_END;
    if (effect == MARK_IS_STRAY_END || effect == MARK_IS_NESTED)
        return;
    if (counting->read_at < mark->time)
        read_counters(counting);
    if (effect == MARK_CLOSES_WINDOW) {
        end_window(counting, mark->time);
    } else {
        counters_start(counting->counters);
        counting->begun_at = mark->time;
        counting->begin_read_at = counting->read_at;
    }
}

static void wait_until(struct counting *counting, uint64_t deadline)
{
    for (uint64_t now; (now = clock_now()) < deadline && !target_is_over(&counting->target);) {
        struct pollfd wakeups[] = {{.fd = signals_wakeup_fd(), .events = POLLIN},
                                   {.fd = counting->marks_wakeup, .events = POLLIN}};
        uint64_t longest = counting->target.is_attached ? ATTACHED_TICK : SECOND;
        if (counting->marks.path && counting->marks_wakeup < 0)
            longest = MILLISECOND;
        poll(wakeups, COUNT_OF(wakeups), (int)((MIN(deadline - now, longest) + MILLISECOND - 1) / MILLISECOND));
        char ignored[4096];
        if (wakeups[1].revents)
            (void)!read(counting->marks_wakeup, ignored, sizeof ignored);
        mark_file_drain(&counting->marks, false, on_mark, counting);
        if (wakeups[0].revents)
            signals_clear_wakeup();
    }
}

static void add_problem(void *context, enum diagnostic_kind kind, const char *message)
{
    counts_add_diagnostic(context, kind, "%s", message);
}

static void count_windows(struct counting *counting)
{
    wait_until(counting, TIME_NEVER);
    mark_file_drain(&counting->marks, true, on_mark, counting);
    mark_file_visit_problems(&counting->marks, add_problem, counting->counts);
    if (counting->window.depth) {
        counting->run.marks_are_unmatched = true;
        read_counters(counting);
        end_window(counting, counting->read_at);
    }
}

static void count_span(struct counting *counting)
{
    const struct counting_options *options = counting->options;
    if (options->delay || counting->target.is_attached) {
        wait_until(counting, counting->begun_at + options->delay);
        if (options->delay && target_is_over(&counting->target))
            return;
        read_counters(counting);
        counters_start(counting->counters);
        counting->begun_at = counting->read_at;
    }
    wait_until(counting, options->duration ? counting->begun_at + options->duration : TIME_NEVER);
    read_counters(counting);
    end_span(counting, counting->read_at);
}

static struct error *start_target(struct counting *counting)
{
    if (counting->options->pid)
        return target_attach(&counting->target, counting->options->pid);
    launch_plan_init(&counting->plan, counting->options->command);
    if (counting->counts->window) {
        TRY(workspace_create(&counting->workspace));
        TRY(mark_file_open(&counting->marks, &counting->workspace));
        mark_file_announce(&counting->marks, &counting->plan);
        AUTO_FREE char *folder = path_folder(counting->marks.path);
        counting->marks_wakeup = host_watch_folder(folder);
    }
    return target_hold(&counting->target, &counting->plan);
}

static struct error *count(struct counting *counting, struct counting_result *result)
{
    struct counts *counts = counting->counts;
    TRY(start_target(counting));
    AUTO_FREE char *command =
        counting->options->pid ? process_command(counting->options->pid) : launch_describe(counting->options->command);
    counts->command = arena_intern(&counts->arena, command);
    TRY(counters_open(counting->options->events, &counting->target, counts, &counting->counters));
    if (counts->window) {
        host_ask_for_quick_wakeups();
        /* This dry run keeps the first mark from waiting for our own page faults. */
        mark_file_drain(&counting->marks, false, on_mark, counting);
        read_counters(counting);
    }
    if (!counting->options->is_run_again)
        target_hand_over(&counting->target, counting->options->keeps_standard_output);
    counting->begun_at = clock_now();
    struct error *error = target_release(&counting->target);
    result->could_not_start = error;
    TRY(error);
    (counts->window ? count_windows : count_span)(counting);
    counts->event_count = counting->options->events->all.count;
    counting->run.counts = counters_result(counting->counters, counts);
    vector_push(&counts->runs, counting->run);
    return NULL;
}

struct error *counting_run(const struct counting_options *options, struct counts *counts,
                           struct counting_result *result)
{
    struct counting counting = {.options = options, .counts = counts, .marks_wakeup = -1};
    struct error *error = count(&counting, result);
    counters_free(counting.counters);
    result->exit_status = target_close(&counting.target);
    result->was_interrupted = signals_interruption();
    file_close(&counting.marks_wakeup);
    mark_file_close(&counting.marks);
    workspace_remove(&counting.workspace);
    launch_plan_free(&counting.plan);
    return error;
}
