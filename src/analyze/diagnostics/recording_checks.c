/* Checks whether the recording is whole, and whether the selection leaves enough to show. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"

#include <math.h>

enum { FEW_SAMPLES = 1000 };

void check_truncation(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (profile->damage.truncated_recordings)
        diagnose(sink, DIAGNOSTIC_TRUNCATED,
                 "The recording has no end: hotasm was killed, its disk filled up, it is still running, or the "
                 "file was cut. This report has the %s that are there, and native code may lack its lines.",
                 text_duration((double)profile->duration).text);
}

void check_damage(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    uint64_t records = profile->damage.records + report->damaged_line_tables;
    if (profile->damage.frames || records)
        diagnose(sink, DIAGNOSTIC_DAMAGED,
                 "%s frame%s and %s other record%s of the recording are damaged, or past the format's limits, "
                 "and were skipped. Their samples are missing, and samples in code that they described may be "
                 "unnamed or misnamed. Copy the file again, or record again.",
                 text_count(profile->damage.frames).text, plural(profile->damage.frames), text_count(records).text,
                 plural(records));
}

void check_marks(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (profile->windows.unended || profile->windows.stray_ends)
        diagnose(
            sink, DIAGNOSTIC_UNMATCHED_MARKS,
            "The marks of \"%s\" do not pair up: %s window%s never ended and so last%s to the end of the recording, "
            "and %s end%s had no begin. No figures per operation are given. Give each begin one end.",
            profile->selection.window, text_count(profile->windows.unended).text, plural(profile->windows.unended),
            profile->windows.unended == 1 ? "s" : "", text_count(profile->windows.stray_ends).text,
            plural(profile->windows.stray_ends));
}

static bool was_recorded(const struct profile *profile, enum diagnostic_kind kind)
{
    vector_each (recorded, &profile->recorded_diagnostics)
        if (diagnostic_kind_of(recorded->code) == kind)
            return true;
    return false;
}

static void explain_empty_selection(const struct report *report, struct diagnostic_sink *sink)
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
                 "No sample lies in the selected %s of this recording's %s. Widen --window, --from or --to, or "
                 "record with a higher -F.",
                 text_duration((double)profile->selected_duration).text, text_duration((double)profile->duration).text);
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
        diagnose(sink, DIAGNOSTIC_FEW_SAMPLES,
                 "With only %s sample%s, a share may be off by %.0f points. Run for longer, or raise -F.",
                 text_count(first->total.samples).text, plural(first->total.samples),
                 fmin(98 / sqrt((double)first->total.samples), 100));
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
    } else if (profile->damage.truncated_recordings || profile->damage.frames) {
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "No samples are in the part of the recording that could be read. Record again.");
    } else if (!was_recorded(profile, DIAGNOSTIC_NO_SAMPLES)) {
        diagnose(sink, DIAGNOSTIC_NO_SAMPLES,
                 "No samples were taken: the program ran for %s%s%s%s. Run it for longer, or raise -F. (A "
                 "program that only waits gets no samples, and neither does a setuid one.)",
                 text_duration((double)profile->duration).text, profile->cpu_time.total ? " and used " : "",
                 profile->cpu_time.total ? text_duration((double)profile->cpu_time.total).text : "",
                 profile->cpu_time.total ? " of CPU time" : "");
    }
}

void check_hot_regions(const struct report *report, struct diagnostic_sink *sink)
{
    if (report->listed.count)
        return;
    if (report->options.method) {
        diagnose(sink, DIAGNOSTIC_NO_HOT_REGION,
                 "No recorded code matches --method \"%s\". Only sampled code is recorded; see the tables for "
                 "names, and use * as in '*::run'.",
                 report->options.method);
        return;
    }
    double hottest = report->regions.count ? 100 * report_share(report, report->regions.items->tally, 0) : 0;
    if (hottest >= report->options.threshold && report_has_samples(report))
        diagnose(sink, DIAGNOSTIC_NO_HOT_REGION,
                 "All regions over the threshold are of the kinds that were to be skipped.");
    else if (hottest > 0)
        diagnose(sink, DIAGNOSTIC_NO_HOT_REGION,
                 "No region reaches the threshold of %g%%; the hottest has %s. See it with --threshold %g, or "
                 "one method with --method.",
                 report->options.threshold, text_share(hottest, 100).text, floor(hottest * 10) / 10);
}
