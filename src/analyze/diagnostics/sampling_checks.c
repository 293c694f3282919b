/* Checks for time that the samples do not cover. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/unsampled_time.h"
#include "base/clock.h"
#include "base/text.h"

#include <math.h>

static const char *advice_for_fewer(const struct profile *profile, const struct profile_event *event)
{
    if (was_imported(profile))
        return "Have the tool that took them sample less often";
    /* -F has no say over an event that was given a period. */
    return event->frequency || profile->properties.method != SAMPLED_BY_PERF ? "Lower -F"
                                                                             : "Give the event a longer period";
}

static void explain_loss(const struct profile *profile, const struct profile_event *event, struct diagnostic_sink *sink)
{
    const char *reader_cause = "", *reader_advice = "";
    if (event->not_taken != event->lost) {
        reader_cause =
            was_imported(profile) ? ", or than the tool could read them" : ", or than hotasm could read them";
        reader_advice =
            was_imported(profile) ? ", or give it larger buffers" : ", or leave hotasm a free core and do not stop it";
    }
    diagnose(sink, DIAGNOSTIC_SAMPLES_LOST,
             "%s samples of %s were lost%s (%s): they came faster than the kernel could take them%s. Shares are of the "
             "rest. %s%s.",
             text_count(event->lost).text, event->name, event->of_other_threads.samples ? " in all threads" : "",
             text_share(profile_event_lost_share(event), 1).text, reader_cause, advice_for_fewer(profile, event),
             reader_advice);
}

void check_losses(const struct report *report, struct diagnostic_sink *sink)
{
    vector_each (event, &report->profile->events) {
        if (event->lost)
            explain_loss(report->profile, event, sink);
        if (event->throttles)
            diagnose(sink, DIAGNOSTIC_THROTTLED,
                     "The kernel paused %s %s time%s, for at least %s in all, because samples came too fast. "
                     "Code that ran then is under-counted. %s.",
                     event->name, text_count(event->throttles).text, plural(event->throttles),
                     text_duration((double)event->throttled_time).text, advice_for_fewer(report->profile, event));
    }
}

void check_unsampled_time(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO(buffer_free) struct buffer message = {0};
    if (unsampled_time_explain(report->profile, &message))
        diagnose(sink, DIAGNOSTIC_UNSAMPLED_TIME, "%s", buffer_text(&message));
}

/* A counter of user code stands still in the kernel, so its samples do not pile up where a thread comes back. */
static const char *advice_for_a_clock(const struct report *report)
{
    const struct profile_event *event = report->profile->events.items;
    return report->unsampled_kernel_share >= SMALLEST_HIDDEN_SHARE && event->flags & EVENT_IS_HARDWARE
               ? " With -e cpu-clock, findings can often tell whether system calls or page faults took that time."
               : "";
}

void check_unsampled_kernel(const struct report *report, struct diagnostic_sink *sink)
{
    const struct cpu_time_record *cpu_time = &report->profile->cpu_time;
    uint64_t flags = flags_of_all_events(report->profile);
    if (!(flags & EVENT_NO_KERNEL))
        return;
    const char *why = flags & EVENT_KERNEL_REFUSED
                          ? "This user may not sample the kernel; run as root (in a container, with CAP_PERFMON), or: "
                            "sudo sysctl kernel.perf_event_paranoid=1"
                          : "The event's modifiers leave the kernel out.";
    double share = report->unsampled_kernel_share;
    double total = cpu_time->total ? (double)cpu_time->total : (double)cpu_time->user + (double)cpu_time->kernel;
    if (share < 0)
        diagnose(sink, DIAGNOSTIC_KERNEL_NOT_SAMPLED,
                 "Time in the kernel has no samples, and the shares above leave it out. %s", why);
    else
        diagnose(sink, DIAGNOSTIC_KERNEL_NOT_SAMPLED,
                 "About %s of the run's CPU time (%s of %s) was in the kernel. It has no samples, and the "
                 "shares above leave it out.%s %s",
                 text_share(share, 1).text, text_duration(share * total).text, text_duration(total).text,
                 advice_for_a_clock(report), why);
}

static const char *describe_timer_rate(struct arena *arena, double rate, uint64_t asked)
{
    if (rate > 0.9 * (double)asked)
        return arena_format(arena, ", at %.0f Hz", rate);
    return arena_format(arena, ", at %.0f Hz (%s were asked for, and the kernel's tick is the limit)", rate,
                        text_count(asked).text);
}

void check_sampler(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (profile->properties.method != SAMPLED_BY_TIMER || !report->event_count || profile->selection.waits)
        return;
    if (profile->properties.system && text_starts_with(profile->properties.system, "Darwin")) {
        diagnose(sink, DIAGNOSTIC_TIMER_SAMPLER,
                 "A thread inside the program took the samples. Time in the kernel is counted at the "
                 "instruction that entered it; to see inside, use --sampler dtrace.");
        return;
    }
    struct tally all = profile->events.items->unfiltered;
    const char *rate = all.weight ? describe_timer_rate(sink->arena, 1e9 * (double)all.samples / (double)all.weight,
                                                        profile->events.items->frequency)
                                  : "";
    diagnose(sink, DIAGNOSTIC_TIMER_SAMPLER,
             "Timers inside the program took the samples%s. Time in the kernel is counted at the instruction "
             "that entered it. The times of threads are coarse, and leave out short threads.%s%s%s",
             rate, profile->properties.sampler_reason ? " Perf events were tried first: " : "",
             profile->properties.sampler_reason ? profile->properties.sampler_reason : "",
             profile->properties.sampler_reason ? "." : "");
}
