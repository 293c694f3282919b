#include "analyze/report/time_kinds.h"

#include "analyze/report/tables.h"
#include "base/text.h"

/* TIME_WORK where it depends on the instruction. */
static enum time_kind kind_of_code(const struct code *code)
{
    static const struct {
        const char *glob;
        enum time_kind kind;
    } runtime_parts[] = {
        {"*table stub*", TIME_CALLS},
        {"*table chunks*", TIME_CALLS},
        {"InlineCacheBuffer*", TIME_CALLS},
        {"*arraycopy", TIME_WORK},
        {"*_fill", TIME_WORK},
        {"*BarrierSetRuntime::*", TIME_GC_BARRIERS},
        {"*g1_p*_barrier*", TIME_GC_BARRIERS},
        {"*subtype_check*", TIME_CHECKS},
        {"*secondary_supers*", TIME_CHECKS},
        {"*new_instance*", TIME_ALLOCATION},
        {"*new_*array*", TIME_ALLOCATION},
        {"*complete_monitor_*", TIME_LOCKS},
        {"ObjectMonitor::*", TIME_LOCKS},
        {"ObjectSynchronizer::*", TIME_LOCKS},
    };
    static const char *const runtimes[] = {"libjvm.*",  "libcoreclr.*", "libclrjit.*",
                                           "mono-sgen", "libmonosgen*", "libhotasm-*"};
    if (code->kind == KIND_KERNEL)
        return TIME_KERNEL;
    bool is_runtime = code->kind == KIND_RUNTIME && !(code->flags & CODE_NATIVE_WRAPPER);
    for (size_t i = 0; code->kind == KIND_NATIVE && i < COUNT_OF(runtimes); i++)
        is_runtime |= text_matches(runtimes[i], code->source);
    for (size_t i = 0; is_runtime && !text_equal(code->source, "interpreter") && i < COUNT_OF(runtime_parts); i++)
        if (text_matches(runtime_parts[i].glob, code->name))
            return runtime_parts[i].kind;
    if (code->flags & CODE_NATIVE_WRAPPER)
        return TIME_CALLS;
    return is_runtime ? TIME_RUNTIME : TIME_WORK;
}

static enum time_kind kind_within(enum time_kind whole, const struct insight *insight, uint32_t instruction)
{
    if (whole != TIME_WORK)
        return whole;
    return insight && insight->semantics ? insight_time_kind(insight, instruction) : TIME_UNEXAMINED;
}

enum time_kind time_kind_of(const struct code *code, const struct insight *insight, uint32_t instruction)
{
    return kind_within(kind_of_code(code), insight, instruction);
}

void time_kinds_add(struct report *report, const struct study *study, const struct insight *insight)
{
    enum time_kind whole = kind_of_code(study->code);
    vector_each (hit, &study->hits)
        tallies_add(report->time_kinds[kind_within(whole, insight, hit->instruction)], hit->blamed,
                    report->event_count);
}
