/* Checks for stacks that are not whole. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/vendors_code.h"
#include "base/text.h"

/* A few stacks break in any run, as when a process starts. */
#define NOTABLE_SHARE 0.01

/* A stack ends in code of one of these kinds. */
enum ending_code {
    IN_OWN_FILE,
    IN_VENDORS_FILE,
    IN_GO,
    IN_HOTSPOT,
    IN_OTHER_JIT,
    IN_UNKNOWN_CODE,
    IN_KERNEL,
    ENDING_CODE_COUNT
};

struct breakage {
    struct tally *tally;
    struct map by_origin;
    const char *worst_origin;
};

static enum ending_code ending_code_of(const struct code *last)
{
    if (last->kind == KIND_NATIVE)
        return last->flags & CODE_FROM_GO && strchr(last->name, '.') ? IN_GO
               : code_is_a_vendors(last)                             ? IN_VENDORS_FILE
                                                                     : IN_OWN_FILE;
    if (last->kind == KIND_KERNEL || last->kind == KIND_UNKNOWN)
        return last->kind == KIND_KERNEL ? IN_KERNEL : IN_UNKNOWN_CODE;
    return code_is_hotspots(last) || (last->kind == KIND_RUNTIME && last->runtime) ? IN_HOTSPOT : IN_OTHER_JIT;
}

static void add_breakage(struct breakage *breakage, const struct call_path *path, const char *origin)
{
    tally_add(&breakage->tally[path->event], path->tally);
    uint64_t samples = map_get(&breakage->by_origin, (uintptr_t)origin, 0) + path->tally.samples;
    map_set(&breakage->by_origin, (uintptr_t)origin, 0, samples);
    if (samples > map_get(&breakage->by_origin, (uintptr_t)breakage->worst_origin, 0))
        breakage->worst_origin = origin;
}

static const char *advice_for_frame_pointers(enum ending_code code)
{
    static const char *const advice[ENDING_CODE_COUNT] = {
        [IN_OWN_FILE] =
            "These stacks were taken by frame pointers, and that code, or code next to it, keeps none. Record "
            "a 64-bit program with hotasm's -g, or build it with -fno-omit-frame-pointer.",
        [IN_VENDORS_FILE] = "These stacks were taken by frame pointers, and a ready-made file seldom keeps them. For "
                            "64-bit code, hotasm's -g needs none.",
        [IN_GO] = "These stacks were taken by frame pointers, which Go does not keep in its assembly functions, nor "
                  "where it switches stacks. hotasm's -g needs none.",
        [IN_HOTSPOT] = "These stacks were taken by frame pointers, which a JVM keeps only under "
                       "-XX:+PreserveFramePointer. hotasm's -g needs none.",
        [IN_OTHER_JIT] =
            "That generated code, or its caller, keeps no frame pointer. Only its runtime can change that.",
        [IN_UNKNOWN_CODE] = "They lead into code that nothing describes, so hotasm cannot tell why.",
        [IN_KERNEL] = "The thread had no user stack just then, or the kernel gave none."};
    return advice[code];
}

static const char *advice_for_walk(const struct profile *profile, enum ending_code code)
{
    static const char *const advice[ENDING_CODE_COUNT] = {
        [IN_OWN_FILE] =
            ("That code has no unwind table that holds, and its instructions do not show its frame. Build it "
             "with -fasynchronous-unwind-tables, and give assembly functions .cfi directives."),
        [IN_VENDORS_FILE] =
            "That file has no unwind table that holds there, and its instructions do not show its frame.",
        [IN_GO] = "Go had switched stacks there, and its frame pointers did not lead back. No flag changes that.",
        [IN_HOTSPOT] =
            "The JVM was rebuilding its frames, as when it throws or deoptimises, or had not described the code.",
        [IN_OTHER_JIT] = "That generated code keeps no frame pointer, and its instructions do not show its frame.",
        [IN_UNKNOWN_CODE] = "They lead into code that nothing describes.",
        [IN_KERNEL] = "The thread was entering or leaving a program just then."};
    if (was_imported(profile) && code >= IN_HOTSPOT && code <= IN_UNKNOWN_CODE)
        return "An import follows generated code by frame pointers alone. Give a JVM -XX:+PreserveFramePointer, or "
               "record with hotasm's -g.";
    return advice[code];
}

static bool has_precise_event(const struct profile *profile)
{
    vector_each (event, &profile->events)
        if (!was_imported(profile) && (event->precise_level || event->flags & EVENT_AT_DISPATCH))
            return true;
    return false;
}

static const char *advice_for(const struct profile *profile, struct arena *arena, enum break_cause cause,
                              enum ending_code code)
{
    if (cause == BREAK_TOO_DEEP && profile->calls.depth_limit)
        return arena_format(arena, "The sampler stopped at %s frames. hotasm's -g goes deeper.",
                            text_count(profile->calls.depth_limit).text);
    if (cause == BREAK_TOO_DEEP)
        return arena_format(arena, "hotasm stops at %s frames.", text_count(UNWOUND_DEPTH_LIMIT).text);
    if (profile->properties.method == SAMPLED_BY_DTRACE && cause == BREAK_FRAME_POINTER)
        return "DTrace copies only the top 4 KiB of a stack, and frame pointers led no further. Where there is another "
               "sampler, that copies more.";
    if (cause == BREAK_UNREADABLE && was_imported(profile))
        return "They are deeper than the part of the stack that perf copied. Record with --call-graph dwarf,65528.";
    if (cause == BREAK_UNREADABLE)
        return "They are deeper than the part of the stack that a sample copies, and the process had ended or could "
               "not be read. Profile processes that live longer, as their own user or as root.";
    if (cause == BREAK_CHANGED && has_precise_event(profile))
        return "A precise sample's stack is from a moment later, when its function may have returned. Leave out the p "
               "or "
               "P.";
    if (cause == BREAK_CHANGED && code == IN_GO)
        return "Go was on its system stack, and the goroutine's own was deeper than the 127 frames that the kernel "
               "follows "
               "from there. No flag changes that.";
    if (cause == BREAK_CHANGED)
        return arena_format(arena,
                            "A sample copies only the top of the stack, and their outer frames changed too often to be "
                            "read afterwards.%s",
                            profile->properties.method == SAMPLED_BY_TIMER
                                ? ""
                                : " --sampler timer copies more, and native code that is "
                                  "built with -fno-omit-frame-pointer needs no copy.");
    return cause == BREAK_FRAME_POINTER ? advice_for_frame_pointers(code) : advice_for_walk(profile, code);
}

static bool is_notable(const struct report *report, const struct tally *tally)
{
    bool is_any = false;
    for (size_t event = 0; tally && event < report->event_count; event++)
        is_any |= report_share(report, tally, event) >= NOTABLE_SHARE;
    return is_any;
}

void check_stacks(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (!profile->calls.has_stacks)
        return;
    struct breakage breakages[BREAK_CAUSE_COUNT][ENDING_CODE_COUNT] = {0};
    vector_each (path, &profile->calls.paths) {
        const struct code *last = report->stack_breaks[path - profile->calls.paths.items];
        if (!last)
            continue;
        /* Causes that have the same advice share a message. */
        enum break_cause cause = break_cause_of(path) == BREAK_NO_CODE ? BREAK_NO_RULE : break_cause_of(path);
        bool depends_on_code = cause == BREAK_FRAME_POINTER || cause == BREAK_NO_RULE ||
                               (cause == BREAK_CHANGED && ending_code_of(last) == IN_GO);
        struct breakage *breakage = &breakages[cause][depends_on_code ? ending_code_of(last) : 0];
        if (!breakage->tally)
            breakage->tally = arena_zeroed(sink->arena, report->event_count, sizeof *breakage->tally);
        add_breakage(breakage, path, last->origin);
    }
    for (enum break_cause cause = 0; cause < BREAK_CAUSE_COUNT; cause++) {
        for (enum ending_code code = 0; code < ENDING_CODE_COUNT; code++) {
            struct breakage *breakage = &breakages[cause][code];
            if (is_notable(report, breakage->tally))
                diagnose(sink, DIAGNOSTIC_BROKEN_STACKS,
                         "The stacks of %s break off before the start of their thread, most often in %s, so their "
                         "outer callers are missing. %s",
                         describe_amount(sink->arena, report, breakage->tally), breakage->worst_origin,
                         advice_for(profile, sink->arena, cause, code));
            map_free(&breakage->by_origin);
        }
    }
}
