/* Checks for samples in code that has no name, or no instructions. */
#include "analyze/diagnostics/checks.h"
#include "base/text.h"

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

/* A runtime shows in the samples that its own files get. */
static const char *advice_for_undescribed(const struct profile *profile, const struct code *gap)
{
    static const struct {
        const char *glob, *advice;
    } runtimes[] = {
        {.glob = "libjvm.*",
         .advice = "That JVM ran without hotasm's agent. Leave out --no-agent, and let hotasm's environment reach the "
                   "JVM; or attach to it with -p."},
        {.glob = "*mono*sgen*",
         .advice = "That Mono ran without hotasm's module. Start it under hotasm, without --no-agent, and let hotasm's "
                   "environment reach it; behind a 32-bit or sanitized launcher, give --runtime mono."},
        {.glob = "node",
         .advice = "Start Node under hotasm, without --no-agent; behind a wrapper script, give --runtime node. To "
                   "attach, start it with --perf-prof."},
        {.glob = "libnode.*",
         .advice = "Start Node under hotasm, without --no-agent; behind a wrapper script, give --runtime node. To "
                   "attach, start it with --perf-prof."},
        {.glob = "libcoreclr.*",
         .advice = "Start .NET under hotasm, without --no-agent; behind a wrapper script, give --runtime dotnet. To "
                   "attach, start it with DOTNET_PerfMapEnabled=1."},
        {.glob = "beam.smp",
         .advice = "Start Erlang under hotasm, without --no-agent; behind a wrapper script, give --runtime erlang. To "
                   "attach, start it with +JPperf true."},
    };
    if (was_recorded_saying(profile, FOLDER_DELETED_MESSAGE))
        return "Another note here says why.";
    vector_each (code, &profile->codes)
        if ((*code)->kind == KIND_JIT && (*code)->pid == gap->pid && gap->pid)
            return "Its runtime describes other code, so it leaves this out, or the process ended before it could "
                   "tell.";
    vector_each (code, &profile->codes)
        for (size_t i = 0; (*code)->kind == KIND_NATIVE && (*code)->sampled_addresses.count && i < COUNT_OF(runtimes);
             i++)
            if ((!(*code)->pid || (*code)->pid == gap->pid) && text_matches(runtimes[i].glob, (*code)->origin))
                return runtimes[i].advice;
    return "Have its JIT write a jitdump or a perf map. If it is Node, .NET or Erlang behind a wrapper script, give "
           "--runtime.";
}

/* A recorded note does not tell which process it is about, so it can only come before the advice. */
static const char *pointer_to_recorded_cause(const struct profile *profile)
{
    return was_recorded(profile, DIAGNOSTIC_UNKNOWN_CODE) || was_recorded(profile, DIAGNOSTIC_NESTED_RUN)
               ? "A note below may say why. If none is about this process, try this instead. "
               : "";
}

static const char *cause_of_no_mapping(const struct profile *profile)
{
    if (profile->properties.method == SAMPLED_BY_DTRACE)
        return "Under DTrace, a process that ends within some 20 ms is gone before its mappings are read";
    if (profile->damage.frames || profile->damage.records)
        return "Their records may be among the damaged ones";
    vector_each (event, &profile->events)
        if (event->unfiltered_lost)
            return "Their records were lost along with samples, so lower -F";
    return "The system does not report memory that is moved, and the process had ended or could not be read when "
           "hotasm looked for it";
}

static void explain_missing_code(const struct report *report, struct diagnostic_sink *sink, const struct code *code,
                                 const char *how_much)
{
    const char *process = code->process_name ? code->process_name : "a process";
    if (code->gap == GAP_KERNEL_HIDDEN)
        diagnose(sink, DIAGNOSTIC_KERNEL_SYMBOLS_HIDDEN, "%s is in the kernel and has no names: %s.", how_much,
                 code->missing);
    else if ((code->gap == GAP_UNDESCRIBED || code->gap == GAP_UNMAPPED) && was_imported(report->profile))
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE,
                 "%s has no name in the imported files%s%s. If a JIT generated that code, import its jitdump, "
                 "perf map or PrintAssembly log together with the samples, or use hotasm record.",
                 how_much, code->process_name ? ", in " : "", code->process_name ? code->process_name : "");
    else if (code->gap == GAP_UNDESCRIBED)
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE, "%s is in code that \"%s\" generated and did not describe. %s%s",
                 how_much, process, pointer_to_recorded_cause(report->profile),
                 advice_for_undescribed(report->profile, code));
    else if (code->gap == GAP_UNMAPPED)
        diagnose(sink, DIAGNOSTIC_UNKNOWN_CODE, "%s is at addresses where the recording has no mapping in \"%s\". %s.",
                 how_much, process, cause_of_no_mapping(report->profile));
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
