/* Checks for too few samples. What would give more depends on why there are so few. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/unsampled_time.h"
#include "base/clock.h"
#include "base/text.h"
#include "recording/event_traits.h"

#include <math.h>

enum { FEW_SAMPLES = 1000, USUAL_TICK_RATE = 250 };

/* A program that was due this many samples and has none did not lack time. */
enum { SURELY_DUE = 20 };

/* A program that ran for less than this share of a long enough time was waiting. */
#define IDLE_SHARE 0.1
#define LONG_ENOUGH (200 * MILLISECOND)

/* Such an event occurs whenever the program runs. Any other depends on what the program does. */
static bool follows_time(const struct profile_event *event)
{
    return event_measures_time(event->name, event->flags) || event_always_occurs(event->name);
}

static bool has_fixed_rate(const struct profile *profile, const struct profile_event *event)
{
    return profile->properties.method == SAMPLED_BY_TIMER && event->frequency >= USUAL_TICK_RATE;
}

static bool was_waiting(const struct profile *profile)
{
    uint64_t duration = recorded_duration(profile);
    /* A starved program has little CPU time too, and had work all the same. */
    uint64_t busy = saturating_add(profile->cpu_time.total, thread_times_sum(&profile->threads).runnable);
    return profile->cpu_time.total && duration > LONG_ENOUGH && (double)busy < IDLE_SHARE * (double)duration;
}

static bool was_stopped_by_duration(const struct profile *profile)
{
    vector_each (ending, &profile->endings)
        if (ending->kind == ENDING_DURATION)
            return true;
    return false;
}

/* Tells whether the report has a note on CPU time without samples, to which another may point. */
static bool has_note_on_unsampled_time(const struct profile *profile)
{
    AUTO(buffer_free) struct buffer note = {0};
    return flags_of_all_events(profile) & EVENT_NO_KERNEL || unsampled_time_explain(profile, &note);
}

static double samples_due(const struct profile *profile, const struct profile_event *event)
{
    return time_in_seconds(profile->cpu_time.total) *
           (double)(has_fixed_rate(profile, event) ? USUAL_TICK_RATE : event->frequency);
}

static const char *advice_for_more(const struct profile *profile, const struct profile_event *event,
                                   struct arena *arena)
{
    if (was_imported(profile))
        return "Have the tool that took them sample for longer, or faster.";
    return arena_format(arena, "%s%s",
                        was_stopped_by_duration(profile) ? "Give a longer --duration" : "Run it for longer",
                        !event->frequency                ? ", or give the event a smaller period."
                        : has_fixed_rate(profile, event) ? "; the timer sampler cannot go faster."
                                                         : ", or raise -F.");
}

void explain_empty_selection(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    const struct selection *selection = &profile->selection;
    if (selection->window && !profile->window_names.count)
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "The program marked no windows, so --window selects nothing. Mark them with hotasm.h, or leave "
                 "--window out.");
    else if (selection->window && !profile->windows.count && !selection->from && !selection->to)
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES, "No window is called \"%s\". The recording has %s.", selection->window,
                 quoted_list(sink->arena, &profile->window_names));
    else if (profile->thread_names.count)
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES, "No sampled thread matches --thread \"%s\". The sampled threads are %s.",
                 selection->thread, quoted_list(sink->arena, &profile->thread_names));
    else
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "No sample lies in the selected %s of this recording's %s. Widen --window, --from or --to.",
                 text_duration((double)profile->selected_duration).text, text_duration((double)profile->duration).text);
}

static const char *cause_of_few(const struct profile *profile, const struct profile_event *event, struct arena *arena)
{
    if (event->unfiltered.samples >= FEW_SAMPLES &&
        (profile->selection.thread || profile->selection.from || profile->selection.to))
        return "The recording has more: widen --from, --to or --thread.";
    if (profile->damage.truncated_recordings || profile->damage.frames)
        return "The rest of the recording could not be read, as the note above says.";
    if (profile_event_lost_share(event) > 0.5)
        return "Most samples were lost, as the note below says.";
    /* An import without periods has a weight of 1 for each sample too. */
    if (!follows_time(event) && !was_imported(profile) && event->total.weight == event->total.samples)
        return "The event occurred no more often than that, and each time was sampled.";
    bool were_far_more_due =
        follows_time(event) && samples_due(profile, event) >= 2.0 * (double)MAX(event->unfiltered.samples, FEW_SAMPLES);
    if (were_far_more_due && event->flags & EVENT_NO_USER)
        return "The event's modifiers leave user code out, and the program spent little time in the kernel.";
    if (were_far_more_due && has_note_on_unsampled_time(profile))
        return "Most of the program's CPU time has no samples, as the note below says.";
    if (follows_time(event) && was_waiting(profile))
        return "The program mostly waited, which takes no samples. Record it while it has work to do.";
    return advice_for_more(profile, event, arena);
}

void check_few_samples(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile_event *first = report->profile->events.items;
    if (!report_has_samples(report))
        return;
    if (!first->total.samples)
        diagnose(sink, DIAGNOSTIC_FEW_SAMPLES,
                 "The first event, %s, has no samples, and regions are chosen by it. Name another event first.",
                 first->name);
    else if (first->total.samples < FEW_SAMPLES)
        diagnose(sink, DIAGNOSTIC_FEW_SAMPLES, "With only %s sample%s, a share may be off by %.0f points. %s",
                 text_count(first->total.samples).text, plural(first->total.samples),
                 fmin(98 / sqrt((double)first->total.samples), 100), cause_of_few(report->profile, first, sink->arena));
}

static bool has_failed(const struct profile *profile)
{
    vector_each (ending, &profile->endings)
        if ((ending->kind == ENDING_EXIT || ending->kind == ENDING_SIGNAL) && ending->status)
            return true;
    return false;
}

static const char *cause_of_none(const struct profile *profile, const struct profile_event *event, struct arena *arena)
{
    if (event->unfiltered_lost)
        return event->lost ? "All that were due were lost, as the note below says." : "All that were due were lost.";
    if (is_silent_event(profile, event))
        return "The event never fired, as the note below says.";
    if (!follows_time(event))
        return arena_format(
            arena,
            "The event %s did not occur%s%s. `hotasm stat -e %s` counts it; sample an event that this program causes.",
            event->name, event->frequency ? "" : " as often as its period",
            event->flags & EVENT_NO_KERNEL ? " in user code" : "", event->name);
    if (samples_due(profile, event) >= (double)SURELY_DUE && event->flags & EVENT_NO_USER)
        return "The event's modifiers leave user code out, and the program spent too little time in the kernel.";
    if (samples_due(profile, event) >= (double)SURELY_DUE && !(event->flags & EVENT_IS_TIME))
        return arena_format(arena,
                            "That is time enough, but the event %s never fired. Some VMs offer counters that do not "
                            "count; use -e cpu-clock.",
                            event->name);
    if (samples_due(profile, event) >= (double)SURELY_DUE && has_note_on_unsampled_time(profile))
        return "That is time enough, but the sampler could not reach it, as the notes below say.";
    if (was_recorded_saying(profile, NOT_SAMPLED_WORDS) ||
        (profile->properties.method == SAMPLED_BY_TIMER && was_recorded_saying(profile, FOLDER_DELETED_MESSAGE)))
        return "The timer sampler did not reach all of it, as another note here says.";
    if (has_failed(profile))
        return "It failed before it did any work; mend that first.";
    if (was_waiting(profile))
        return "It only waited, which takes no samples. Record it while it has work to do.";
    return advice_for_more(profile, event, arena);
}

void check_no_samples(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (report_has_samples(report))
        return;
    uint64_t recorded = 0;
    vector_each (event, &profile->events)
        recorded += event->unfiltered.samples;
    if (recorded) {
        explain_empty_selection(report, sink);
    } else if (profile->damage.truncated_recordings || profile->damage.frames ||
               (!profile->events.count && !was_imported(profile))) {
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "No samples are in the part of the recording that could be read. Record again.");
    } else if (was_recorded(profile, DIAGNOSTIC_NO_SAMPLES)) {
        return;
    } else if (was_imported(profile)) {
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "The imported files have no samples. Import the samples together with them, or list their code with "
                 "--method.");
    } else {
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES, "No samples were taken: the program ran for %s%s%s%s%s. %s",
                 text_duration((double)recorded_duration(profile)).text,
                 recorded_duration(profile) < profile->duration ? " after the --delay" : "",
                 profile->cpu_time.total ? " and used " : "",
                 profile->cpu_time.total ? text_duration((double)profile->cpu_time.total).text : "",
                 profile->cpu_time.total ? " of CPU time" : "",
                 cause_of_none(profile, profile->events.items, sink->arena));
    }
}
