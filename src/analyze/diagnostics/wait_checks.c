/* Checks on the time that threads did not run. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"

#define NOTABLE_SHARE 0.02

void check_starving(const struct report *report, struct diagnostic_sink *sink)
{
    struct thread_sums sums = thread_times_sum(&report->profile->threads);
    if (thread_sums_show_starving(sums))
        diagnose(sink, DIAGNOSTIC_STARVED,
                 "Threads waited %s for a CPU, which is %s of the time that they had work to do. That inflates wall "
                 "time, and spoils a benchmark. Use fewer threads than there are CPUs, stop other programs, or raise a "
                 "container's CPU limit.",
                 text_duration((double)sums.runnable).text,
                 text_share((double)sums.runnable, (double)sums.runnable + (double)sums.running).text);
}

void check_coarse_times(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    double running = (double)thread_times_sum(&profile->threads).running;
    /* The timer sampler always has such times, and its own note says so. */
    if (profile->properties.method == SAMPLED_BY_PERF && (double)profile->threads.coarse_time > running / 4)
        diagnose(sink, DIAGNOSTIC_COARSE_THREAD_TIMES,
                 "The times of threads are from the scheduler's totals, which hotasm read every 20 ms or less often. "
                 "The program switched too often for each switch to be recorded without slowing it, or had too many "
                 "threads. Short threads are left out, and the edges of windows are blurred.");
}

static void check_missing_stacks(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    struct tally missing = {0};
    vector_each (code, &profile->codes)
        if ((*code)->gap == GAP_NO_STACK)
            tally_add(&missing, code_first_tally(*code));
    bool has_switches = profile->properties.wait_stacks == WAIT_STACKS_AT_SWITCHES;
    if (!has_switches)
        diagnose(
            sink, DIAGNOSTIC_WAIT_STACKS,
            "Stacks were read from blocked threads about 100 times a second, so the shares of waits under 10 ms "
            "are estimates, and those under 0.1 ms have no stack. A stack at each switch needs perf events and the "
            "right to sample the kernel: run as root, or: sudo sysctl kernel.perf_event_paranoid=1");
    if (report_share(report, &missing, 0) >= NOTABLE_SHARE)
        diagnose(sink, DIAGNOSTIC_WAIT_STACKS, "%s of the blocked time (%s) has no stack. %s",
                 text_share(report_share(report, &missing, 0), 1).text, text_duration((double)missing.weight).text,
                 has_switches
                     ? "Those waits came too fast for the stack of each to be taken, or while hotasm was busy."
                     : "Those waits were too short to be seen, or this user may not read the process's memory.");
}

static bool has_go_code(const struct profile *profile)
{
    vector_each (code, &profile->codes)
        if ((*code)->flags & CODE_FROM_GO)
            return true;
    return false;
}

void check_waits(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    const struct thread_times *threads = &profile->threads;
    if (!profile->selection.waits)
        return;
    if (report_has_samples(report))
        check_missing_stacks(report, sink);
    else if (profile->properties.wait_stacks == WAIT_STACKS_NOT_TAKEN)
        diagnose(
            sink, DIAGNOSTIC_NO_SAMPLES,
            "The recording has no stacks of waits. Record the program with hotasm's -g, on Linux and not by DTrace.");
    else if (!threads->all.count && (profile->selection.window || profile->selection.thread))
        explain_empty_selection(report, sink);
    else
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES, "No selected thread was blocked%s in the selected time.",
                 threads->idle_time ? " in the program's own code" : "");
    if (has_go_code(profile))
        diagnose(
            sink, DIAGNOSTIC_WAIT_STACKS,
            "A goroutine that sleeps, or waits for a channel, a lock or the network, blocks no thread, so its wait is "
            "not here. Go's own block profile and execution trace show those.");
    if (threads->idle_time)
        diagnose(
            sink, DIAGNOSTIC_IDLE_WAITS,
            "%s of waiting in %s thread%s is left out, because it looks like a pool's or a runtime's wait for work. "
            "To count it, name the threads with --thread, or give --thread '*'.",
            text_duration((double)threads->idle_time).text, text_count(threads->idle_thread_count).text,
            plural(threads->idle_thread_count));
}
