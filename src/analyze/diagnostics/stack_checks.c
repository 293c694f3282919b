/* Checks for stacks that are not whole. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/vendors_code.h"
#include "base/text.h"

#include <inttypes.h>

/* A few stacks break in any run: as a process starts, and in the dynamic linker. */
#define NOTABLE_SHARE 0.01

enum { USEFUL_DEPTH = 1024 };

enum cause {
    CAUSE_OWN_FILE,
    CAUSE_VENDORS_FILE,
    CAUSE_GO,
    CAUSE_HOTSPOT,
    CAUSE_OTHER_JIT,
    CAUSE_UNKNOWN_CODE,
    CAUSE_KERNEL,
    CAUSE_DEPTH,
    CAUSE_COUNT
};

struct breakage {
    struct tally *tally;
    struct map by_origin;
    const char *worst_origin;
};

static enum cause cause_of(const struct call_path *path, const struct code *last)
{
    if (path->state == STACK_AT_LIMIT)
        return CAUSE_DEPTH;
    if (last->kind == KIND_NATIVE)
        return last->flags & CODE_FROM_GO ? CAUSE_GO : code_is_a_vendors(last) ? CAUSE_VENDORS_FILE : CAUSE_OWN_FILE;
    if (last->kind == KIND_KERNEL || last->kind == KIND_UNKNOWN)
        return last->kind == KIND_KERNEL ? CAUSE_KERNEL : CAUSE_UNKNOWN_CODE;
    return code_is_hotspots(last) || (last->kind == KIND_RUNTIME && last->runtime) ? CAUSE_HOTSPOT : CAUSE_OTHER_JIT;
}

static void add_breakage(struct breakage *breakage, const struct call_path *path, const char *origin)
{
    tally_add(&breakage->tally[path->event], path->tally);
    uint64_t samples = map_get(&breakage->by_origin, (uintptr_t)origin, 0) + path->tally.samples;
    map_set(&breakage->by_origin, (uintptr_t)origin, 0, samples);
    if (samples > map_get(&breakage->by_origin, (uintptr_t)breakage->worst_origin, 0))
        breakage->worst_origin = origin;
}

static void explain(const struct report *report, struct diagnostic_sink *sink, enum cause cause,
                    const struct breakage *breakage)
{
    static const char *const advice[CAUSE_COUNT] = {
        [CAUSE_OWN_FILE] = "That code, or code just above or below it, keeps no frame pointer. Build what you can with "
                           "-fno-omit-frame-pointer (for Rust, -C force-frame-pointers=yes).",
        [CAUSE_VENDORS_FILE] = "That file, or code just above or below it, was built without frame pointers, as is "
                               "usual for a ready-made one. The samples themselves are right.",
        [CAUSE_GO] = "Go keeps frame pointers, but not in its assembly functions, nor where it switches stacks for the "
                     "scheduler, a signal or C code. No flag changes that.",
        [CAUSE_OTHER_JIT] =
            "That generated code, or its caller, keeps no frame pointer. Only its runtime can change that.",
        [CAUSE_UNKNOWN_CODE] = "They lead into code that nothing describes, so hotasm cannot tell why.",
        [CAUSE_HOTSPOT] = "A JVM keeps frame pointers only if it was started with -XX:+PreserveFramePointer, and "
                          "some of its stubs never do.",
        [CAUSE_KERNEL] = "The thread had no user stack just then, as in exec and exit, or the kernel gave none."};
    const char *amount = describe_amount(sink->arena, report, breakage->tally);
    uint64_t limit = report->profile->calls.depth_limit;
    if (cause == CAUSE_DEPTH)
        diagnose(sink, DIAGNOSTIC_BROKEN_STACKS,
                 "The stacks of %s lack their outer callers, because the sampler stops at %s frames.%s", amount,
                 text_count(limit).text,
                 report->profile->properties.method == SAMPLED_BY_DTRACE
                     ? ""
                     : arena_format(sink->arena, " For more: sudo sysctl kernel.perf_event_max_stack=%" PRIu64 ".",
                                    MAX(2 * limit, USEFUL_DEPTH)));
    else
        diagnose(sink, DIAGNOSTIC_BROKEN_STACKS,
                 "The stacks of %s break off before the start of their thread, most often in %s, so their outer "
                 "callers are missing. %s",
                 amount, breakage->worst_origin, advice[cause]);
}

void check_stacks(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (!profile->calls.has_stacks)
        return;

    struct breakage breakages[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < CAUSE_COUNT; i++)
        breakages[i].tally = arena_zeroed(sink->arena, report->event_count, sizeof(struct tally));
    vector_each (path, &profile->calls.paths) {
        const struct code *last = report->stack_breaks[path - profile->calls.paths.items];
        if (last)
            add_breakage(&breakages[cause_of(path, last)], path, last->origin);
    }
    for (size_t i = 0; i < CAUSE_COUNT; i++) {
        bool is_notable = false;
        for (size_t event = 0; event < report->event_count; event++)
            is_notable |= report_share(report, breakages[i].tally, event) >= NOTABLE_SHARE;
        if (is_notable)
            explain(report, sink, (enum cause)i, &breakages[i]);
        map_free(&breakages[i].by_origin);
    }
}
