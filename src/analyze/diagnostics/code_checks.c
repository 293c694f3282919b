/* Checks for what is not known, or not certain, about the code that the samples fell in. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"
#include "isa/llvm.h"

#include <math.h>

#define NOTABLE_COMPILATION_SHARE 0.01

enum { REASON_LIMIT = 5 };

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

static bool is_imported(const struct report *report)
{
    return report->profile->properties.method == SAMPLED_BY_IMPORTED_TOOL;
}

static void explain_missing_code(const struct report *report, struct diagnostic_sink *sink, const struct code *code,
                                 const char *how_much)
{
    const char *process = code->process_name ? code->process_name : "a process";
    if (code->gap == GAP_KERNEL_HIDDEN)
        diagnose(sink, DIAGNOSTIC_KERNEL_SYMBOLS_HIDDEN, "%s is in the kernel and has no names: %s.", how_much,
                 code->missing);
    else if ((code->gap == GAP_UNDESCRIBED || code->gap == GAP_UNMAPPED) && is_imported(report))
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE,
                 "%s has no name in the imported files%s%s. If a JIT generated that code, import its jitdump, "
                 "perf map or PrintAssembly log together with the samples, or use hotasm record.",
                 how_much, code->process_name ? ", in " : "", code->process_name ? code->process_name : "");
    else if (code->gap == GAP_UNDESCRIBED)
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE,
                 "%s is in code that \"%s\" generated and did not describe. Behind a wrapper script, give "
                 "--runtime; let JAVA_TOOL_OPTIONS reach a JVM, and MONO_ENV_OPTIONS and LD_LIBRARY_PATH reach "
                 "Mono; have any other JIT write a jitdump or a perf map. Do not use --no-agent.",
                 how_much, process);
    else if (code->gap == GAP_UNMAPPED)
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE, "%s is at addresses where the recording has no mapping in \"%s\". %s.",
                 how_much, process,
                 report->profile->properties.method == SAMPLED_BY_DTRACE
                     ? "Under DTrace, a process that ends within some 20 ms is gone before its mappings are read"
                     : "That happens when records are lost, so lower -F");
    else if (code->gap == GAP_GUEST || code->gap == GAP_KERNEL_UNNAMED)
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE, "%s has no name: %s.", how_much, code->missing);
    else
        diagnose(sink, DIAGNOSTIC_NO_CODE_BYTES, "%s is in %s, for which no instructions can be shown: %s.", how_much,
                 code->kind == KIND_KERNEL ? "the kernel" : code->origin, code->missing);
}

void check_missing_code(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO(vector_free) VECTOR(struct reason) reasons = {0};
    AUTO(map_free) struct map numbers = {0};
    vector_each (region, &report->regions) {
        const struct code *code = region->code;
        if (!code->missing || !code->sampled_addresses.count)
            continue;
        uintptr_t owner = (uintptr_t)(code->kind == KIND_UNKNOWN ? code->process_name : code->origin);
        uint64_t number = map_get(&numbers, (uintptr_t)code->missing, owner);
        if (!number) {
            vector_push(&reasons, {.example = code,
                                   .tally = arena_zeroed(sink->arena, report->event_count, sizeof(struct tally))});
            map_set(&numbers, (uintptr_t)code->missing, owner, number = reasons.count);
        }
        tallies_add(reasons.items[number - 1].tally, region->tally, report->event_count);
    }
    vector_sort(&reasons, heaviest_first);
    for (size_t i = REASON_LIMIT + 1; i < reasons.count; i++)
        tallies_add(reasons.items[REASON_LIMIT].tally, reasons.items[i].tally, report->event_count);
    for (size_t i = 0; i < MIN(reasons.count, REASON_LIMIT); i++)
        explain_missing_code(report, sink, reasons.items[i].example,
                             describe_amount(sink->arena, report, reasons.items[i].tally));
    if (reasons.count > REASON_LIMIT)
        diagnose(sink, DIAGNOSTIC_NO_CODE_BYTES,
                 "%s more, in %zu other places, has no instructions. With --threshold 0, each region says why.",
                 describe_amount(sink->arena, report, reasons.items[REASON_LIMIT].tally), reasons.count - REASON_LIMIT);
}

void check_guesses(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO_FREE struct tally *guessed = memory_zeroed(report->event_count, sizeof *guessed);
    uint64_t samples = 0;
    for (size_t i = 0; i < report->event_count; i++) {
        guessed[i] = report->profile->events.items[i].guessed;
        samples += guessed[i].samples;
    }
    if (samples)
        diagnose(sink, DIAGNOSTIC_AMBIGUOUS_CODE,
                 "%s fell at addresses that several pieces of generated code used, at times that leave the "
                 "owner in doubt, and went to the likeliest. A perf map has no times, so prefer a jitdump; on a "
                 "JVM, a larger code cache makes this rarer.",
                 describe_amount(sink->arena, report, guessed));
}

/* The kernel maps some code, such as "[vdso]", from no file, so nobody can build that with debug information. */
static bool has_a_file(const struct code *code)
{
    return *code->origin != '[';
}

static void check_native_lines(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO(vector_free) name_vector files = {0};
    vector_each (listed, &report->listed) {
        const struct code *code = (*listed)->code;
        bool is_new = code->kind == KIND_NATIVE && !code->missing && !code->lines.size && has_a_file(code);
        vector_each (file, &files)
            is_new &= *file != code->origin;
        if (is_new && files.count < REASON_LIMIT)
            vector_push(&files, code->origin);
    }
    if (files.count && !report->profile->damage.truncated_recordings)
        diagnose(sink, DIAGNOSTIC_COARSE_DEBUG_INFO,
                 "Hot code in %s has no source lines, because no debug information was found for it. Build it "
                 "with -g, or install its debug package, and record again.",
                 quoted_list(sink->arena, &files));
}

static void check_coarse_lines(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO_FREE struct tally *coarse = memory_zeroed(report->event_count, sizeof *coarse);
    bool any = false;
    vector_each (region, &report->regions) {
        if (region->code->flags & CODE_COARSE_LINES && region->code->sampled_addresses.count) {
            tallies_add(coarse, region->tally, report->event_count);
            any = true;
        }
    }
    if (any)
        diagnose(sink, DIAGNOSTIC_COARSE_DEBUG_INFO,
                 "%s is in code that was compiled before hotasm attached. Its instructions are right, but its "
                 "lines and inlined methods are those of the next safepoint or call. Start the JVM with "
                 "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.",
                 describe_amount(sink->arena, report, coarse));
}

void check_debug_info(const struct report *report, struct diagnostic_sink *sink)
{
    check_native_lines(report, sink);
    check_coarse_lines(report, sink);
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
    if (profile->selection.window && compiled &&
        (late >= NOTABLE_COMPILATION_SHARE || busy >= NOTABLE_COMPILATION_SHARE))
        diagnose(sink, DIAGNOSTIC_STILL_COMPILING,
                 "The JIT compiled %s method%s during the measurement, and %s of the samples are in code that "
                 "is newer than its start, so the code was not steady. Warm up for longer.",
                 text_count(compiled).text, plural(compiled), text_share(late, 1).text);
}

void check_decoder(const struct report *report, struct diagnostic_sink *sink)
{
    uint64_t count = 0;
    vector_each (region, &report->listed) {
        const struct code *code = (*region)->code;
        vector_each (listed, &(*region)->listing) {
            bool is_directive = listed->mnemonic && *listed->mnemonic == '.';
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
