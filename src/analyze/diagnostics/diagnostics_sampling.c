/* What the samples do not cover. */
#include "analyze/diagnostics/diagnostics.h"
#include "base/clock.h"
#include "base/text.h"

#include <math.h>

/* Below this, the difference between CPU time and samples is the part of a period that each thread ends with. */
#define NOTABLE_UNSAMPLED_SHARE 0.05

void check_losses(struct report *report)
{
    vector_each (event, &report->profile->events) {
        bool kept_up = event->not_taken == event->lost;
        if (event->lost)
            report_diagnose(report, "samples-lost",
                            "%s samples of %s were lost (%s): they came faster than the kernel could take them%s. "
                            "Shares are of the rest. Lower -F%s.",
                            text_count(event->lost).text, event->name,
                            text_share((double)event->lost, (double)(event->lost + event->total.samples)).text,
                            kept_up ? "" : ", or than hotasm could read them",
                            kept_up ? "" : ", or leave hotasm a free core");
        if (event->throttles)
            report_diagnose(report, "throttled",
                            "The kernel paused %s %s time%s, for at least %s in all, because samples came too fast. "
                            "Code that ran then is under-counted. Lower -F.",
                            event->name, text_count(event->throttles).text, plural(event->throttles),
                            text_duration((double)event->throttled_time).text);
    }
}

/* The CPU time that no sample stands for, or a negative number if that cannot be told. */
static double unsampled_time(const struct profile *profile)
{
    vector_each (event, &profile->events) {
        if (!(event->flags & EVENT_IS_TIME) || event->flags & EVENT_NO_USER || !profile->cpu_time.total ||
            event->throttles || profile->damaged_frames || (event->unfiltered_lost && !event->unfiltered.samples))
            continue;
        double lost_ratio =
            event->unfiltered_lost ? (double)event->unfiltered_lost / (double)event->unfiltered.samples : 0;
        return fmax((double)profile->cpu_time.total - (double)event->unfiltered.weight * (1 + lost_ratio), 0);
    }
    return -1;
}

void check_unsampled_time(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t flags = 0;
    vector_each (event, &profile->events)
        flags |= event->flags;
    double unsampled = unsampled_time(profile), total = (double)profile->cpu_time.total;
    if (!(flags & EVENT_NO_KERNEL)) {
        if (unsampled > NOTABLE_UNSAMPLED_SHARE * total && unsampled > 50.0 * MILLISECOND)
            report_diagnose(
                report, "unsampled-time",
                "%s of the run's CPU time (%s of %s) has no samples. Threads that live for less than a period take "
                "none, so raise -F; in a VM, time that the host took for itself takes none either.",
                text_share(unsampled, total).text, text_duration(unsampled).text, text_duration(total).text);
        return;
    }
    /* Short-lived threads also leave time unsampled, so the scheduler's own split, though coarse, is a ceiling. */
    double split_total = (double)profile->cpu_time.user + (double)profile->cpu_time.kernel;
    double by_scheduler = split_total > 0 ? (double)profile->cpu_time.kernel / split_total : -1;
    double share = unsampled >= 0 ? unsampled / total : by_scheduler;
    if (by_scheduler >= 0 && split_total > 0.9 * total && share > by_scheduler + NOTABLE_UNSAMPLED_SHARE)
        share = by_scheduler;
    const char *why =
        flags & EVENT_KERNEL_REFUSED
            ? "This user may not sample the kernel; run as root, or: sudo sysctl kernel.perf_event_paranoid=1"
            : "The event's modifiers leave the kernel out.";
    report->unsampled_kernel_share = share;
    total = total > 0 ? total : split_total;
    if (share < 0)
        report_diagnose(report, "kernel-not-sampled",
                        "Time in the kernel has no samples, and the shares above leave it out. %s", why);
    else
        report_diagnose(report, "kernel-not-sampled",
                        "About %s of the run's CPU time (%s of %s) was in the kernel. It has no samples, and the "
                        "shares above leave it out. %s",
                        text_share(share, 1).text, text_duration(share * total).text, text_duration(total).text, why);
}

void check_sampler(struct report *report)
{
    const struct profile *profile = report->profile;
    if (!text_equal(profile->sampler, "timer") || !report->event_count)
        return;
    if (profile->system && text_starts_with(profile->system, "Darwin")) {
        report_diagnose(report, "timer-sampler",
                        "A thread inside the program took the samples. Time in the kernel is counted at the "
                        "instruction that entered it; to see inside, use --sampler dtrace.");
        return;
    }
    struct tally all = profile->events.items->unfiltered;
    const char *rate = all.weight ? arena_format(&report->profile->arena,
                                                 ", at %.0f Hz (%s were asked for, and the kernel's tick is the limit)",
                                                 1e9 * (double)all.samples / (double)all.weight,
                                                 text_count(profile->events.items->frequency).text)
                                  : "";
    report_diagnose(report, "timer-sampler",
                    "Timers inside the program took the samples%s. Time in the kernel is counted at the instruction "
                    "that entered it, and static programs, and threads that block all signals, have no samples.%s%s%s",
                    rate, profile->sampler_reason ? " Perf events were tried first: " : "",
                    profile->sampler_reason ? profile->sampler_reason : "", profile->sampler_reason ? "." : "");
}
