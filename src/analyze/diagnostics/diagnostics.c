#include "analyze/diagnostics/diagnostics.h"

#include "analyze/diagnostics/diagnostics_decoder.h"
#include "analyze/source/source_text.h"
#include "analyze/stacks/broken_stacks.h"
#include "base/text.h"

#include <math.h>

enum { FEW_SAMPLES = 1000 };

void report_diagnose(struct report *report, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vector_push(&report->diagnostics, {code, arena_vformat(&report->profile->arena, format, arguments)});
    va_end(arguments);
}

const char *report_amount(const struct report *report, const struct tally *tally)
{
    size_t event = 0;
    while (event + 1 < report->event_count && !tally[event].samples)
        event++;
    return arena_format(&report->profile->arena, "%s (%s sample%s)",
                        text_share(report_share(report, tally, event), 1).text, text_count(tally[event].samples).text,
                        plural(tally[event].samples));
}

const char *quoted_list(struct arena *arena, const name_vector *names)
{
    AUTO(buffer_free) struct buffer list = {0};
    vector_each (name, names)
        buffer_printf(&list, "%s\"%s\"", list.size ? ", " : "", *name);
    return arena_format(arena, "%s", buffer_text(&list));
}

static bool was_recorded(const struct profile *profile, const char *code)
{
    vector_each (recorded, &profile->recorded_diagnostics)
        if (text_equal(recorded->code, code))
            return true;
    return false;
}

static void explain_empty_selection(struct report *report)
{
    struct profile *profile = report->profile;
    const struct selection *selection = &profile->selection;
    if (selection->window && !profile->window_names.count)
        report_diagnose(report, "no-samples",
                        "The program marked no windows, so --window selects nothing. Mark them with hotasm.h, or leave "
                        "--window out.");
    else if (selection->window && !profile->window_count && !selection->from && !selection->to)
        report_diagnose(report, "no-samples", "No window is called \"%s\". The recording has %s.", selection->window,
                        quoted_list(&profile->arena, &profile->window_names));
    else if (profile->thread_names.count)
        report_diagnose(report, "no-samples", "No sampled thread matches --thread \"%s\". The sampled threads are %s.",
                        selection->thread, quoted_list(&profile->arena, &profile->thread_names));
    else
        report_diagnose(report, "no-samples",
                        "No sample lies in the selected %s of this recording's %s. Widen --window, --from or --to, or "
                        "record with a higher -F.",
                        text_duration((double)profile->selected_duration).text,
                        text_duration((double)profile->duration).text);
}

static void check_sample_count(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t recorded = 0;
    vector_each (event, &profile->events)
        recorded += event->unfiltered.samples;
    const struct profile_event *first = profile->events.items;
    if (report_has_samples(report)) {
        if (!first->total.samples)
            report_diagnose(
                report, "few-samples",
                "The first event, %s, has no samples, and regions are chosen by it. Name another event first.",
                first->name);
        else if (first->total.samples < FEW_SAMPLES)
            report_diagnose(report, "few-samples",
                            "With only %s sample%s, a share may be off by %.0f points. Run for longer, or raise -F.",
                            text_count(first->total.samples).text, plural(first->total.samples),
                            fmin(98 / sqrt((double)first->total.samples), 100));
    } else if (recorded) {
        explain_empty_selection(report);
    } else if (profile->truncated_recordings || profile->damaged_frames) {
        report_diagnose(report, "no-samples",
                        "No samples are in the part of the recording that could be read. Record again.");
    } else if (!was_recorded(profile, "no-samples")) {
        report_diagnose(report, "no-samples",
                        "No samples were taken: the program ran for %s%s%s%s. Run it for longer, or raise -F. (A "
                        "program that only waits gets no samples, and neither does a setuid one.)",
                        text_duration((double)profile->duration).text, profile->cpu_time.total ? " and used " : "",
                        profile->cpu_time.total ? text_duration((double)profile->cpu_time.total).text : "",
                        profile->cpu_time.total ? " of CPU time" : "");
    }
}

static void check_hot_regions(struct report *report)
{
    if (report->listed.count)
        return;
    if (report->options.method) {
        report_diagnose(report, "no-hot-region",
                        "No recorded code matches --method \"%s\". Only sampled code is recorded; see the tables for "
                        "names, and use * as in '*::run'.",
                        report->options.method);
        return;
    }
    double hottest = report->regions.count ? 100 * report_share(report, report->regions.items->tally, 0) : 0;
    if (hottest >= report->options.threshold && report_has_samples(report))
        report_diagnose(report, "no-hot-region",
                        "All regions over the threshold are of the kinds that were to be skipped.");
    else if (hottest > 0)
        report_diagnose(report, "no-hot-region",
                        "No region reaches the threshold of %g%%; the hottest has %s. See it with --threshold %g, or "
                        "one method with --method.",
                        report->options.threshold, text_share(hottest, 100).text, floor(hottest * 10) / 10);
}

static void check_recording(struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->truncated_recordings)
        report_diagnose(report, "truncated",
                        "The recording has no end: hotasm was killed, its disk filled up, it is still running, or the "
                        "file was cut. This report has the %s that are there, and native code may lack its lines.",
                        text_duration((double)profile->duration).text);
    if (profile->damaged_frames || profile->damaged_records)
        report_diagnose(report, "damaged",
                        "%s frame%s and %s other record%s of the recording are damaged, or past the format's limits, "
                        "and were skipped. Their samples are missing, and samples in code that they described may be "
                        "unnamed or misnamed. Copy the file again, or record again.",
                        text_count(profile->damaged_frames).text, plural(profile->damaged_frames),
                        text_count(profile->damaged_records).text, plural(profile->damaged_records));
    if (profile->open_windows || profile->stray_window_ends)
        report_diagnose(
            report, "unmatched-marks",
            "The marks of \"%s\" do not pair up: %s window%s never ended and so last%s to the end of the recording, "
            "and %s end%s had no begin. No figures per operation are given. Give each begin one end.",
            profile->selection.window, text_count(profile->open_windows).text, plural(profile->open_windows),
            profile->open_windows == 1 ? "s" : "", text_count(profile->stray_window_ends).text,
            plural(profile->stray_window_ends));
}

static void add_recorded(struct report *report)
{
    vector_each (recorded, &report->profile->recorded_diagnostics)
        vector_push(&report->diagnostics, {recorded->code, recorded->message});
}

void diagnostics_add(struct report *report)
{
    /* What most changes the meaning of the report comes first. */
    static void (*const checks[])(struct report *) = {
        check_recording,    check_sample_count, check_unsampled_time, check_losses,  check_warm_up,
        check_source_text,  check_hot_regions,  check_missing_code,   check_guesses, check_debug_info,
        check_coarse_lines, check_stacks,       check_sampler,        check_decoder, add_recorded};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](report);
}
