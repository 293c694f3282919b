#include "analyze/diagnostics.h"

#include "analyze/tables.h"
#include "base/clock.h"
#include "base/text.h"

#include <math.h>

enum { FEW_SAMPLES = 1000, REASON_LIMIT = 5 };

/* Below this, the difference between CPU time and samples is the part of a period that each thread ends with. */
#define NOTABLE_UNSAMPLED_SHARE 0.05
#define NOTABLE_COMPILATION_SHARE 0.01

PRINTF_LIKE(3, 4) static void add(struct report *report, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vector_push(&report->diagnostics, {code, arena_vformat(&report->profile->arena, format, arguments)});
    va_end(arguments);
}

/* "12.3% (1,234 samples)", of the first event that has any. */
static const char *amount(const struct report *report, const struct tally *tally)
{
    size_t event = 0;
    while (event + 1 < report->event_count && !tally[event].samples)
        event++;
    return arena_format(&report->profile->arena, "%s (%s sample%s)",
                        text_share(report_share(report, tally, event), 1).text, text_count(tally[event].samples).text,
                        plural(tally[event].samples));
}

static const char *quoted_list(struct arena *arena, const name_vector *names)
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
        add(report, "no-samples",
            "The program marked no windows, so --window selects nothing. Mark them with hotasm.h, or leave --window "
            "out.");
    else if (selection->window && !profile->window_count && !selection->from && !selection->to)
        add(report, "no-samples", "No window is called \"%s\". The recording has %s.", selection->window,
            quoted_list(&profile->arena, &profile->window_names));
    else if (profile->thread_names.count)
        add(report, "no-samples", "No sampled thread matches --thread \"%s\". The sampled threads are %s.",
            selection->thread, quoted_list(&profile->arena, &profile->thread_names));
    else
        add(report, "no-samples",
            "No sample lies in the selected %s of this recording's %s. Widen --window, --from or --to, or record with "
            "a higher -F.",
            text_duration((double)profile->selected_duration).text, text_duration((double)profile->duration).text);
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
            add(report, "few-samples",
                "The first event, %s, has no samples, and regions are chosen by it. Name another event first.",
                first->name);
        else if (first->total.samples < FEW_SAMPLES)
            add(report, "few-samples",
                "With only %s sample%s, a share may be off by %.0f points. Run for longer, or raise -F.",
                text_count(first->total.samples).text, plural(first->total.samples),
                fmin(98 / sqrt((double)first->total.samples), 100));
    } else if (recorded) {
        explain_empty_selection(report);
    } else if (profile->truncated_recordings || profile->damaged_frames) {
        add(report, "no-samples", "No samples are in the part of the recording that could be read. Record again.");
    } else if (!was_recorded(profile, "no-samples")) {
        add(report, "no-samples",
            "No samples were taken: the program ran for %s%s%s%s. Run it for longer, or raise -F. "
            "(A program that only waits gets no samples, and neither does a setuid one.)",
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
        add(report, "no-hot-region",
            "No recorded code matches --method \"%s\". Only sampled code is recorded; see the tables for names, and "
            "use * as in '*::run'.",
            report->options.method);
        return;
    }
    double hottest = report->regions.count ? 100 * report_share(report, report->regions.items->tally, 0) : 0;
    if (hottest >= report->options.threshold && report_has_samples(report))
        add(report, "no-hot-region", "All regions over the threshold are of the kinds that were to be skipped.");
    else if (hottest > 0)
        add(report, "no-hot-region",
            "No region reaches the threshold of %g%%; the hottest has %s. See it with --threshold %g, or one method "
            "with --method.",
            report->options.threshold, text_share(hottest, 100).text, floor(hottest * 10) / 10);
}

static void check_recording(struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->truncated_recordings)
        add(report, "truncated",
            "The recording has no end: hotasm was killed, its disk filled up, it is still running, or the file was "
            "cut. "
            "This report has the %s that are there, and native code may lack its lines.",
            text_duration((double)profile->duration).text);
    if (profile->damaged_frames || profile->damaged_records)
        add(report, "damaged",
            "%s frame%s and %s other record%s of the recording are damaged, or past the format's limits, and were "
            "skipped. Their samples are missing, and samples in code that they described may be unnamed or misnamed. "
            "Copy the file again, or record again.",
            text_count(profile->damaged_frames).text, plural(profile->damaged_frames),
            text_count(profile->damaged_records).text, plural(profile->damaged_records));
    if (profile->open_windows || profile->stray_window_ends)
        add(report, "unmatched-marks",
            "The marks of \"%s\" do not pair up: %s window%s never ended and so last%s to the end of the recording, "
            "and %s "
            "end%s had no begin. No figures per operation are given. Give each begin one end.",
            profile->selection.window, text_count(profile->open_windows).text, plural(profile->open_windows),
            profile->open_windows == 1 ? "s" : "", text_count(profile->stray_window_ends).text,
            plural(profile->stray_window_ends));
}

static void check_losses(struct report *report)
{
    vector_each (event, &report->profile->events) {
        if (event->lost)
            add(report, "samples-lost",
                "%s samples of %s were lost (%s): they came faster than the kernel could take them, or than hotasm "
                "could read them. Shares are of the rest. Lower -F, or leave hotasm a free core.",
                text_count(event->lost).text, event->name,
                text_share((double)event->lost, (double)(event->lost + event->total.samples)).text);
        if (event->throttles)
            add(report, "throttled",
                "The kernel paused %s %s time%s, for at least %s in all, because samples came too fast. Code that ran "
                "then "
                "is under-counted. Lower -F.",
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

static void check_unsampled_time(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t flags = 0;
    vector_each (event, &profile->events)
        flags |= event->flags;
    double unsampled = unsampled_time(profile), total = (double)profile->cpu_time.total;
    if (!(flags & EVENT_NO_KERNEL)) {
        if (unsampled > NOTABLE_UNSAMPLED_SHARE * total && unsampled > 50.0 * MILLISECOND)
            add(report, "unsampled-time",
                "%s of the run's CPU time (%s of %s) has no samples. Threads that live for less than a period take "
                "none, so "
                "raise -F; in a VM, time that the host took for itself takes none either.",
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
        add(report, "kernel-not-sampled", "Time in the kernel has no samples, and the shares above leave it out. %s",
            why);
    else
        add(report, "kernel-not-sampled",
            "About %s of the run's CPU time (%s of %s) was in the kernel. It has no samples, and the shares above "
            "leave it out. %s",
            text_share(share, 1).text, text_duration(share * total).text, text_duration(total).text, why);
}

struct reason {
    const struct code *example;
    struct tally *tally;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct reason *a = left, *b = right;
    ORDER_BY(b->tally->weight, a->tally->weight);
    ORDER_BY(a->example->number, b->example->number);
    return 0;
}

static void explain_missing_code(struct report *report, const struct code *code, const char *how_much)
{
    const char *process = code->process_name ? code->process_name : "a process";
    if (code->gap == GAP_KERNEL_HIDDEN)
        add(report, "kernel-symbols-hidden", "%s is in the kernel and has no names: %s.", how_much, code->missing);
    else if (code->gap == GAP_UNDESCRIBED)
        add(report, "unknown-code",
            "%s is in code that \"%s\" generated and did not describe. Behind a wrapper script, give --runtime; for a "
            "JVM, let JAVA_TOOL_OPTIONS reach it; have any other JIT write a jitdump or a perf map. Do not use "
            "--no-agent.",
            how_much, process);
    else if (code->gap == GAP_UNMAPPED)
        add(report, "unknown-code",
            "%s is at addresses where the recording has no mapping in \"%s\". That happens when records are lost, so "
            "lower -F.",
            how_much, process);
    else if (code->gap == GAP_GUEST || code->gap == GAP_KERNEL_UNNAMED)
        add(report, "unknown-code", "%s has no name: %s.", how_much, code->missing);
    else
        add(report, "no-code-bytes", "%s is in %s, for which no instructions can be shown: %s.", how_much,
            code->kind == KIND_KERNEL ? "the kernel" : code->source, code->missing);
}

static void check_missing_code(struct report *report)
{
    AUTO(vector_free) VECTOR(struct reason) reasons = {0};
    AUTO(map_free) struct map numbers = {0};
    vector_each (region, &report->regions) {
        const struct code *code = region->code;
        if (!code->missing || !code->spots.count)
            continue;
        uintptr_t owner = (uintptr_t)(code->kind == KIND_UNKNOWN ? code->process_name : code->source);
        uint64_t number = map_get(&numbers, (uintptr_t)code->missing, owner);
        if (!number) {
            vector_push(&reasons,
                        {code, arena_zeroed(&report->profile->arena, report->event_count, sizeof(struct tally))});
            map_set(&numbers, (uintptr_t)code->missing, owner, number = reasons.count);
        }
        tallies_add(reasons.items[number - 1].tally, region->tally, report->event_count);
    }
    vector_sort(&reasons, heaviest_first);
    for (size_t i = REASON_LIMIT + 1; i < reasons.count; i++)
        tallies_add(reasons.items[REASON_LIMIT].tally, reasons.items[i].tally, report->event_count);
    for (size_t i = 0; i < MIN(reasons.count, REASON_LIMIT); i++)
        explain_missing_code(report, reasons.items[i].example, amount(report, reasons.items[i].tally));
    if (reasons.count > REASON_LIMIT)
        add(report, "no-code-bytes",
            "%s more, in %zu other places, has no instructions. With --threshold 0, each region says why.",
            amount(report, reasons.items[REASON_LIMIT].tally), reasons.count - REASON_LIMIT);
}

static void check_guesses(struct report *report)
{
    AUTO_FREE struct tally *guessed = memory_zeroed(report->event_count, sizeof *guessed);
    uint64_t samples = 0;
    for (size_t i = 0; i < report->event_count; i++) {
        guessed[i] = report->profile->events.items[i].guessed;
        samples += guessed[i].samples;
    }
    if (samples)
        add(report, "ambiguous-code",
            "%s fell at addresses that several pieces of generated code used, at times that leave the owner in doubt, "
            "and went to the likeliest. A perf map has no times, so prefer a jitdump; on a JVM, a larger code cache "
            "makes this rarer.",
            amount(report, guessed));
}

static void check_debug_info(struct report *report)
{
    AUTO(vector_free) name_vector files = {0};
    vector_each (listed, &report->listed) {
        const struct code *code = (*listed)->code;
        bool is_new = code->kind == KIND_NATIVE && !code->missing && !code->lines.size && *code->source != '[';
        vector_each (file, &files)
            is_new &= *file != code->source;
        if (is_new && files.count < REASON_LIMIT)
            vector_push(&files, code->source);
    }
    if (files.count && !report->profile->truncated_recordings)
        add(report, "coarse-debug-info",
            "Hot code in %s has no source lines, because no debug information was found for it. Build it with -g, or "
            "install "
            "its debug package, and record again.",
            quoted_list(&report->profile->arena, &files));
}

static void check_coarse_lines(struct report *report)
{
    AUTO_FREE struct tally *coarse = memory_zeroed(report->event_count, sizeof *coarse);
    bool any = false;
    vector_each (region, &report->regions) {
        if (region->code->flags & CODE_COARSE_LINES && region->code->spots.count) {
            tallies_add(coarse, region->tally, report->event_count);
            any = true;
        }
    }
    if (any)
        add(report, "coarse-debug-info",
            "%s is in code that was compiled before hotasm attached. Its instructions are right, but its lines and "
            "inlined "
            "methods are those of the next safepoint or call. Start the JVM with -XX:+UnlockDiagnosticVMOptions "
            "-XX:+DebugNonSafepoints.",
            amount(report, coarse));
}

static void check_sampler(struct report *report)
{
    const struct profile *profile = report->profile;
    if (!text_equal(profile->sampler, "timer") || !report->event_count)
        return;
    struct tally all = profile->events.items->unfiltered;
    const char *rate = all.weight ? arena_format(&report->profile->arena,
                                                 ", at %.0f Hz (%s were asked for, and the kernel's tick is the limit)",
                                                 1e9 * (double)all.samples / (double)all.weight,
                                                 text_count(profile->events.items->frequency).text)
                                  : "";
    add(report, "timer-sampler",
        "Timers inside the program took the samples%s. Time in the kernel is counted at the instruction that entered "
        "it, and "
        "static programs, and threads that block all signals, have no samples.%s%s%s",
        rate, profile->sampler_reason ? " Perf events were tried first: " : "",
        profile->sampler_reason ? profile->sampler_reason : "", profile->sampler_reason ? "." : "");
}

/* A harness nearly always gets a method or two of its own compiled. That is in the report's head, and no warning. */
static void check_warm_up(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t compiled = profile->activities[ACTIVITY_COMPILATION].count;
    double busy = (double)profile->activities[ACTIVITY_COMPILATION].time / fmax((double)profile->selected_duration, 1),
           late = 0;
    vector_each (region, &report->regions)
        late += region->code->is_late && region->code->kind == KIND_JIT ? report_share(report, region->tally, 0) : 0;
    if (profile->selection.window && compiled &&
        (late >= NOTABLE_COMPILATION_SHARE || busy >= NOTABLE_COMPILATION_SHARE))
        add(report, "still-compiling",
            "The JIT compiled %s method%s during the measurement, and %s of the samples are in code that is newer than "
            "its "
            "start, so the code was not steady. Warm up for longer.",
            text_count(compiled).text, plural(compiled), text_share(late, 1).text);
}

static void add_recorded(struct report *report)
{
    vector_each (recorded, &report->profile->recorded_diagnostics)
        vector_push(&report->diagnostics, {recorded->code, recorded->message});
}

void diagnostics_add(struct report *report)
{
    /* What most changes the meaning of the report comes first. */
    static void (*const checks[])(struct report *) = {check_recording,    check_sample_count, check_unsampled_time,
                                                      check_losses,       check_warm_up,      check_hot_regions,
                                                      check_missing_code, check_guesses,      check_debug_info,
                                                      check_coarse_lines, check_sampler,      add_recorded};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](report);
}
