/* What is not known, or not certain, about the code that the samples fell in. */
#include "analyze/diagnostics/diagnostics.h"
#include "analyze/report/tables.h"
#include "base/text.h"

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
    return text_equal(report->profile->sampler, "import");
}

static void explain_missing_code(struct report *report, const struct code *code, const char *how_much)
{
    const char *process = code->process_name ? code->process_name : "a process";
    if (code->gap == GAP_KERNEL_HIDDEN)
        report_diagnose(report, "kernel-symbols-hidden", "%s is in the kernel and has no names: %s.", how_much,
                        code->missing);
    else if ((code->gap == GAP_UNDESCRIBED || code->gap == GAP_UNMAPPED) && is_imported(report))
        report_diagnose(report, "unknown-code",
                        "%s has no name in the imported files%s%s. If a JIT generated that code, import its jitdump, "
                        "perf map or PrintAssembly log together with the samples, or use hotasm record.",
                        how_much, code->process_name ? ", in " : "", code->process_name ? code->process_name : "");
    else if (code->gap == GAP_UNDESCRIBED)
        report_diagnose(report, "unknown-code",
                        "%s is in code that \"%s\" generated and did not describe. Behind a wrapper script, give "
                        "--runtime; let JAVA_TOOL_OPTIONS reach a JVM, and MONO_ENV_OPTIONS and LD_LIBRARY_PATH reach "
                        "Mono; have any other JIT write a jitdump or a perf map. Do not use --no-agent.",
                        how_much, process);
    else if (code->gap == GAP_UNMAPPED)
        report_diagnose(report, "unknown-code", "%s is at addresses where the recording has no mapping in \"%s\". %s.",
                        how_much, process,
                        text_equal(report->profile->sampler, "dtrace")
                            ? "Under DTrace, a process that ends within some 20 ms is gone before its mappings are read"
                            : "That happens when records are lost, so lower -F");
    else if (code->gap == GAP_GUEST || code->gap == GAP_KERNEL_UNNAMED)
        report_diagnose(report, "unknown-code", "%s has no name: %s.", how_much, code->missing);
    else
        report_diagnose(report, "no-code-bytes", "%s is in %s, for which no instructions can be shown: %s.", how_much,
                        code->kind == KIND_KERNEL ? "the kernel" : code->source, code->missing);
}

void check_missing_code(struct report *report)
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
        explain_missing_code(report, reasons.items[i].example, report_amount(report, reasons.items[i].tally));
    if (reasons.count > REASON_LIMIT)
        report_diagnose(report, "no-code-bytes",
                        "%s more, in %zu other places, has no instructions. With --threshold 0, each region says why.",
                        report_amount(report, reasons.items[REASON_LIMIT].tally), reasons.count - REASON_LIMIT);
}

void check_guesses(struct report *report)
{
    AUTO_FREE struct tally *guessed = memory_zeroed(report->event_count, sizeof *guessed);
    uint64_t samples = 0;
    for (size_t i = 0; i < report->event_count; i++) {
        guessed[i] = report->profile->events.items[i].guessed;
        samples += guessed[i].samples;
    }
    if (samples)
        report_diagnose(report, "ambiguous-code",
                        "%s fell at addresses that several pieces of generated code used, at times that leave the "
                        "owner in doubt, and went to the likeliest. A perf map has no times, so prefer a jitdump; on a "
                        "JVM, a larger code cache makes this rarer.",
                        report_amount(report, guessed));
}

void check_debug_info(struct report *report)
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
        report_diagnose(report, "coarse-debug-info",
                        "Hot code in %s has no source lines, because no debug information was found for it. Build it "
                        "with -g, or install its debug package, and record again.",
                        quoted_list(&report->profile->arena, &files));
}

void check_coarse_lines(struct report *report)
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
        report_diagnose(report, "coarse-debug-info",
                        "%s is in code that was compiled before hotasm attached. Its instructions are right, but its "
                        "lines and inlined methods are those of the next safepoint or call. Start the JVM with "
                        "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.",
                        report_amount(report, coarse));
}

/* A harness nearly always gets a method or two of its own compiled. That is in the report's head, and no warning. */
void check_warm_up(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t compiled = profile->activities[ACTIVITY_COMPILATION].count;
    double busy = (double)profile->activities[ACTIVITY_COMPILATION].time / fmax((double)profile->selected_duration, 1),
           late = 0;
    vector_each (region, &report->regions)
        late += region->code->is_late && region->code->kind == KIND_JIT ? report_share(report, region->tally, 0) : 0;
    if (profile->selection.window && compiled &&
        (late >= NOTABLE_COMPILATION_SHARE || busy >= NOTABLE_COMPILATION_SHARE))
        report_diagnose(report, "still-compiling",
                        "The JIT compiled %s method%s during the measurement, and %s of the samples are in code that "
                        "is newer than its start, so the code was not steady. Warm up for longer.",
                        text_count(compiled).text, plural(compiled), text_share(late, 1).text);
}
