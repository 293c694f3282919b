/* Checks of hardware events: whether they fired, always had a counter, add up to its count, and point at causes. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/unsampled_time.h"
#include "base/clock.h"
#include "base/text.h"

/* An event may well have no sample in less CPU time than this. */
#define TIME_FOR_A_SAMPLE (20.0 * MILLISECOND)

/* The kernel's first period may be a million, and an event with a period of its own must fill that on one CPU. */
enum { COUNT_FOR_A_SAMPLE = 10000000 };

/* Each thread leaves a part of its last period on each CPU, so a few periods are always missing. */
#define FEWEST_MISSING_PERIODS 20

bool is_silent_event(const struct profile *profile, const struct profile_event *event)
{
    bool was_due = !event->unfiltered_count ||
                   (event->frequency && (event->unfiltered_count >= COUNT_FOR_A_SAMPLE || event->precise_level));
    return was_due && event->flags & EVENT_IS_HARDWARE && event->unfiltered_times.enabled >= TIME_FOR_A_SAMPLE &&
           !event->unfiltered.samples && !event->unfiltered_lost && !profile->damage.frames;
}

static const char *cause_of_silence(const struct profile_event *event, struct arena *arena)
{
    if (event->unfiltered_times.running <= 0 && event->flags & EVENT_ON_SOME_CORES)
        return "The program may never have run on the kind of core that counts it. Choose the cores with taskset.";
    if (event->unfiltered_times.running <= 0)
        return "It never got a counter. Sample fewer events, or smaller groups, and end other profilers; the NMI "
               "watchdog holds a counter too.";
    if (event->precise_level)
        return "Many processors accept any event as precise, and sample only some that way. Leave out the p or P.";
    if (event->unfiltered_count)
        return arena_format(arena,
                            "Its counter reached %s and never interrupted, as in some VMs. Count it with `hotasm "
                            "stat`, and sample cpu-clock.",
                            text_count(event->unfiltered_count).text);
    return "Its counter stayed at 0. Either it did not occur, or this machine accepts it without counting it, as some "
           "VMs do. `hotasm doctor` tries the counters.";
}

void check_silent_events(const struct report *report, struct diagnostic_sink *sink)
{
    vector_each (event, &report->profile->events)
        if (is_silent_event(report->profile, event))
            diagnose(sink, DIAGNOSTIC_SILENT_EVENT, "%s opened, but never fired in %s of CPU time. %s", event->name,
                     text_duration(event->unfiltered_times.enabled).text, cause_of_silence(event, sink->arena));
}

/* Returns the part of a hardware event's count that no sample stands for, kept or lost, or 0 if that is not notable. */
static double unsampled_part_of_count(const struct profile *profile, const struct profile_event *event)
{
    if (!(event->flags & EVENT_IS_HARDWARE) || !event->unfiltered.samples || profile->damage.frames ||
        profile->damage.records)
        return 0;
    double period = (double)event->unfiltered.weight / (double)event->unfiltered.samples;
    double missing = event->scaled_count - (double)event->unfiltered.weight - period * (double)event->unfiltered_lost;
    if (missing < FEWEST_MISSING_PERIODS * period)
        return 0;
    double part = missing / event->scaled_count, time = event->unfiltered_times.enabled;
    return is_notable_time(part * time, time) ? part : 0;
}

/* The kernel gives a sample the period that was asked for, however far the counter ran on before it interrupted. */
void check_counts(const struct report *report, struct diagnostic_sink *sink)
{
    vector_each (event, &report->profile->events) {
        double part = unsampled_part_of_count(report->profile, event);
        if (part > 0)
            diagnose(sink, DIAGNOSTIC_UNSAMPLED_COUNT,
                     "%s of the whole run's count of %s has no samples, so its totals are too low, and its shares "
                     "may be off. Either interrupts came late or not at all, as when a VM's host holds them back, or "
                     "threads ended within a period. `hotasm stat` gives the full count.",
                     text_share(part, 1).text, event->name);
    }
}

static void explain_cores(const struct profile_event *event, struct diagnostic_sink *sink)
{
    AUTO(vector_free) name_vector pmus = {0};
    vector_each (share, &event->pmus)
        vector_push(&pmus, share->pmu);
    diagnose(sink, DIAGNOSTIC_SOME_CORES,
             "%s was sampled only on %s, for %s of the CPU time. Its totals and shares leave out the rest. Keep the "
             "program on those cores with taskset.",
             event->name, quoted_list(sink->arena, &pmus), text_share(profile_event_running_share(event), 1).text);
}

void check_running_time(const struct report *report, struct diagnostic_sink *sink)
{
    vector_each (event, &report->profile->events) {
        double share = profile_event_running_share(event);
        if (share < 0 || share >= 1 || is_silent_event(report->profile, event))
            continue;
        if (event->flags & EVENT_ON_SOME_CORES)
            explain_cores(event, sink);
        else
            diagnose(sink, DIAGNOSTIC_MULTIPLEXED,
                     "%s had a counter for %s of the CPU time%s. Sample fewer events at once%s.", event->name,
                     text_share(share, 1).text,
                     event->is_scaled ? ", so its totals and figures per operation are scaled up from that" : "",
                     event->precise_level == 3 ? ", or give them pp, since those with ppp or P may share one counter"
                                               : ", and end other profilers");
    }
}

void check_precision(const struct report *report, struct diagnostic_sink *sink)
{
    vector_each (event, &report->profile->events) {
        enum precision precision = profile_event_precision(event);
        if (!event->total.samples || !profile_event_hides_cause(event))
            continue;
        if (precision == PRECISION_DISPATCH)
            diagnose(sink, DIAGNOSTIC_IMPRECISE_EVENT,
                     "The samples of %s are from IBS, which picks instructions as they enter the processor. The one "
                     "that held them up may lie hundreds of instructions before, so trust its figures for loops and "
                     "methods only. For instructions and lines, sample cycles without p or P.",
                     event->name);
        else if (precision == PRECISION_UNBOUNDED)
            diagnose(sink, DIAGNOSTIC_IMPRECISE_EVENT,
                     "A sample of %s may fall any number of instructions after its cause, so trust its figures for "
                     "loops and methods, and not for instructions or lines. Intel's processors sample some events "
                     "exactly, with :pp.",
                     event->name);
    }
}
