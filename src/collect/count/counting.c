#include "collect/count/counting.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/count/counters.h"
#include "collect/os/host.h"
#include "collect/os/signals.h"
#include "collect/program/ending.h"
#include "collect/program/mark_file.h"
#include "collect/program/time_audit.h"
#include "recording/mark_pairing.h"
#include "recording/unreached_time.h"

#include <poll.h>
#include <unistd.h>

#define TICK (50 * MILLISECOND)

struct counting {
    const struct counting_options *options;
    struct counts *counts;
    struct workspace workspace;
    struct mark_file marks;
    int marks_wakeup;
    struct launch_plan plan;
    struct target target;
    struct time_audit audit;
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
        uint64_t longest = counting->marks.path && counting->marks_wakeup < 0 ? MILLISECOND : TICK;
        poll(wakeups, COUNT_OF(wakeups), (int)((MIN(deadline - now, longest) + MILLISECOND - 1) / MILLISECOND));
        char ignored[4096];
        if (wakeups[1].revents)
            (void)!read(counting->marks_wakeup, ignored, sizeof ignored);
        mark_file_drain(&counting->marks, false, on_mark, counting);
        if (wakeups[0].revents)
            signals_clear_wakeup();
        process_tree_look_if_due(&counting->target.tree);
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
    if (workspace_was_deleted(&counting->workspace))
        add_problem(counting->counts, DIAGNOSTIC_TEMPORARY_FOLDER, FOLDER_DELETED_MESSAGE);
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
        time_audit_start(&counting->audit, &counting->target, counters_cpu_time(counting->counters));
    }
    wait_until(counting, options->duration ? counting->begun_at + options->duration : TIME_NEVER);
    read_counters(counting);
    end_span(counting, counting->read_at);
}

static void explain_run(struct counting *counting, struct counting_result *result)
{
    struct counts *counts = counting->counts;
    struct time_audit *audit = &counting->audit;
    struct end_record end = target_ending(&counting->target);
    AUTO_FREE char *explanation = ending_explain(&end);
    /* A repetition that is interrupted is left out of the counts. */
    if (end.was_interrupted && counts->runs.count)
        return;
    if (explanation)
        add_problem(counts, DIAGNOSTIC_INCOMPLETE_RUN, explanation);
    if (!counts->window && !counting->run.duration)
        return;
    time_audit_stop(audit, &counting->target, TIME_NEVER);
    counters_read(counting->counters);
    time_audit_compare(audit, counters_cpu_time(counting->counters));
    time_audit_find_causes(audit, &counting->target, NULL);
    result->cpu_time += audit->cpu_time.total;
    for (size_t cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++) {
        struct unreached_time_record *sum = &result->unreached[cause];
        sum->cause = cause;
        sum->time += audit->unreached[cause].time;
        if (!sum->programs && audit->unreached[cause].time)
            sum->programs = arena_intern(&counts->arena, audit->unreached[cause].programs);
    }
    uint64_t counted_by_end = counters_cpu_time(counting->counters);
    const char *outsiders = time_audit_explain_outsiders(audit, &counting->target, &end, NULL);
    if (!outsiders)
        return;
    /* A busy orphan that does not move the counters is another command's, unless it is privileged. */
    counters_read(counting->counters);
    if (counting->target.is_attached || counters_cpu_time(counting->counters) > counted_by_end ||
        *audit->unreached[UNREACHED_PRIVILEGED].programs)
        add_problem(counts, DIAGNOSTIC_UNSAMPLED_TIME, outsiders);
}

void counting_explain_missing_time(const struct counting_result *result, struct counts *counts)
{
    uint64_t missing = 0, runs = MAX(counts->runs.count, 1), total = result->cpu_time / runs;
    for (size_t cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++)
        missing += result->unreached[cause].time / runs;
    /* Which of the time lay in the windows is not known, so they are held against all that was privileged. */
    uint64_t in_windows = 0, privileged = result->unreached[UNREACHED_PRIVILEGED].time / runs;
    vector_each (run, &counts->runs)
        in_windows += run->duration / runs;
    if (!is_notable_time((double)missing, (double)total) &&
        !(counts->window && is_notable_time((double)privileged, (double)in_windows)))
        return;
    AUTO(buffer_free) struct buffer message = {0};
    buffer_printf(&message, "%s of %s CPU time (%s of %s) could not be counted.",
                  text_share((double)missing, (double)total).text,
                  counts->window ? "the whole run's"
                  : runs > 1     ? "a run's"
                                 : "the run's",
                  text_duration((double)missing).text, text_duration((double)total).text);
    for (size_t cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++) {
        struct unreached_time_record part = result->unreached[cause];
        part.time /= runs;
        if (part.time >= missing / 10)
            unreached_time_describe(&message, &part);
    }
    add_problem(counts, DIAGNOSTIC_UNSAMPLED_TIME, buffer_text(&message));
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
    target_watch_tree(&counting->target, (struct process_tree_options){.guesses_privilege = true});
    time_audit_start(&counting->audit, &counting->target, 0);
    if (!counting->options->is_run_again)
        target_hand_over(&counting->target, counting->options->keeps_standard_output);
    counting->begun_at = clock_now();
    struct error *error = target_release(&counting->target);
    result->could_not_start = error;
    TRY(error);
    (counts->window ? count_windows : count_span)(counting);
    explain_run(counting, result);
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
    time_audit_free(&counting.audit);
    file_close(&counting.marks_wakeup);
    mark_file_close(&counting.marks);
    workspace_remove(&counting.workspace);
    launch_plan_free(&counting.plan);
    return error;
}
