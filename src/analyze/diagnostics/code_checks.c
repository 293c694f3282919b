/* Checks for what is in doubt about the code that the samples fell in. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"
#include "isa/llvm.h"
#include "recording/event_traits.h"

#include <math.h>

#define NOTABLE_COMPILATION_SHARE 0.01
#define NOTABLE_INTERPRETED_SHARE 0.05

void check_guesses(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO_FREE struct tally *guessed = memory_zeroed(report->event_count, sizeof *guessed);
    uint64_t samples = 0;
    for (size_t i = 0; i < report->event_count; i++) {
        guessed[i] = report->profile->events.items[i].guessed;
        samples += guessed[i].samples;
    }
    bool has_untimed = false, has_hotspots = false;
    vector_each (code, &report->profile->codes) {
        has_untimed |= ((*code)->flags & CODE_UNTIMED) != 0;
        has_hotspots |= code_is_hotspots(*code);
    }
    const char *advice = has_untimed    ? "The code's description has no times; a jitdump has them."
                         : has_hotspots ? "A larger -XX:ReservedCodeCacheSize makes this rarer."
                                        : "The runtime reuses its memory faster than it tells of it.";
    if (samples)
        diagnose(sink, DIAGNOSTIC_AMBIGUOUS_CODE,
                 "%s fell at addresses that several pieces of generated code used, at times that leave the "
                 "owner in doubt, and went to the likeliest. %s",
                 describe_amount(sink->arena, report, guessed), advice);
}

/* A harness nearly always gets a method or two of its own compiled. That is in the report's head, and no warning. */
void check_warm_up(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    uint64_t compiled = profile->activities[ACTIVITY_COMPILATION].count;
    double busy = (double)profile->activities[ACTIVITY_COMPILATION].time / fmax((double)profile->selected_duration, 1),
           late = 0;
    vector_each (region, &report->regions)
        late += region->code->is_late && region->code->kind == KIND_JIT ? report_share(report, region->tally, 0) : 0;
    if (!profile->selection.window || !compiled)
        return;
    if (late >= NOTABLE_COMPILATION_SHARE)
        diagnose(sink, DIAGNOSTIC_STILL_COMPILING,
                 "The JIT compiled %s method%s during the measurement, and %s of the samples are in code that "
                 "is newer than its start, so the code was not steady. Warm up for longer.",
                 text_count(compiled).text, plural(compiled), text_share(late, 1).text);
    else if (busy >= NOTABLE_COMPILATION_SHARE)
        diagnose(sink, DIAGNOSTIC_STILL_COMPILING,
                 "The JIT spent %s on compiling %s method%s during the measurement. The hot code stayed as it was, but "
                 "that time is in the totals, and the compiler competed for a CPU. Warm up for longer, or measure for "
                 "longer.",
                 text_duration((double)profile->activities[ACTIVITY_COMPILATION].time).text, text_count(compiled).text,
                 plural(compiled));
}

void check_decoder(const struct report *report, struct diagnostic_sink *sink)
{
    uint64_t count = 0;
    vector_each (region, &report->listed) {
        const struct code *code = (*region)->code;
        vector_each (listed, &(*region)->listing) {
            bool is_directive = listed->bytes && listed->mnemonic && *listed->mnemonic == '.';
            count += is_directive && report->profile->isa->needs_llvm(
                                         (struct bytes){.data = listed->bytes, .size = code->size - listed->offset});
        }
    }
    if (count && !llvm_library())
        diagnose(sink, DIAGNOSTIC_NO_LLVM,
                 "%s line%s of the listings show%s bare numbers, because this %s code takes LLVM to decode. "
                 "The recording is whole: %s, and report again.",
                 text_count(count).text, plural(count), count == 1 ? "s" : "", report->profile->isa->name,
                 llvm_advice());
}

void check_source_dates(const struct report *report, struct diagnostic_sink *sink)
{
    if (report->newer_sources.count)
        diagnose(
            sink, DIAGNOSTIC_SOURCE_NEWER,
            "%s changed after the recording was made, so the text shown may not be what ran. Record again, or give "
            "--source-path a copy from then.",
            quoted_list(sink->arena, &report->newer_sources));
}

void check_interpreted_methods(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (profile->properties.method != SAMPLED_BY_PERF || was_imported(profile) || profile->calls.has_stacks ||
        !profile->events.count || !event_may_come_fast(profile->events.items->frequency))
        return;
    struct tally unnamed = {0};
    vector_each (code, &profile->codes)
        if ((*code)->producer == PRODUCER_INTERPRETER)
            vector_each (address, &(*code)->sampled_addresses)
                if (!address->event && !address->interpreted)
                    tally_add(&unnamed, address->tally);
    double share = report_share(report, &unnamed, 0);
    if (share >= NOTABLE_INTERPRETED_SHARE)
        diagnose(sink, DIAGNOSTIC_INTERPRETED_METHODS,
                 "%s of %s is in the JVM's interpreter, and is not divided among the methods that it ran. That needs a "
                 "copy of the stack, which samples lack %s.",
                 text_share(share, 1).text, profile->events.items->name,
                 profile->events.items->frequency ? "at this rate. Add -g, or sample at 25,000 Hz or less"
                                                  : "when their period is fixed. Add -g, or give the event no period");
}
