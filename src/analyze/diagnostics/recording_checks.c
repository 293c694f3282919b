/* Checks whether the recording is whole, and whether it has a region to show. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"

#include <math.h>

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
