#include "analyze/stacks/broken_stacks.h"

#include "analyze/diagnostics/diagnostics.h"
#include "base/text.h"

/* A few stacks break in any run: as a process starts, and in the dynamic linker. */
#define NOTABLE_SHARE 0.01

enum verdict { NOT_JUDGED, IS_OUTERMOST, IS_CALLED };

static bool ever_returns(const struct isa *isa, const struct code *code)
{
    for (size_t at = 0; at < code->bytes.size;) {
        struct instruction next = isa->decode((struct bytes){code->bytes.data + at, code->bytes.size - at}, at);
        if (next.flow == FLOW_RETURN)
            return true;
        at += next.length;
    }
    return false;
}

static bool starts_a_thread(const struct profile *profile, const struct code *code)
{
    static const char *const names[] = {"main",          "_start",         "__libc_start_*",  "libc_start_main_stage2",
                                        "start_thread",  "*clone",         "*clone3",         "start",
                                        "thread_start",  "_pthread_start", "runtime.goexit*", "runtime.mstart*",
                                        "runtime.mcall", "ret_from_fork*", "*_startup_64*"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (code->kind != KIND_JIT && !strchr(code->name, ':') && text_matches(names[i], code->name))
            return true;
    /* A stripped C library has no names for those, but they are among its few functions that never return. */
    return text_starts_with(code->name, "libc.so") && !code->missing && !ever_returns(profile->isa, code);
}

static bool is_outermost(struct stack_judge *judge, const struct code *code)
{
    uint64_t verdict = map_get(&judge->verdicts, code->number, 0);
    if (verdict == NOT_JUDGED)
        map_set(&judge->verdicts, code->number, 0,
                verdict = starts_a_thread(judge->profile, code) ? IS_OUTERMOST : IS_CALLED);
    return verdict == IS_OUTERMOST;
}

/* The code in which the stack was lost, or NULL. */
static const struct code *last_code(struct stack_judge *judge, const struct call_path *path)
{
    const struct calls *calls = &judge->profile->calls;
    const struct code *code = path->code;
    /* What a walk finds beyond the start of a thread is chance, so the start need not be last. */
    for (const struct call_site *site = calls_site(calls, path->site); site; site = calls_site(calls, site->outer))
        if (is_outermost(judge, code = site->code))
            return NULL;
    return path->state == STACK_NOT_TAKEN || is_outermost(judge, code) ? NULL : code;
}

bool stack_is_broken(struct stack_judge *judge, const struct call_path *path)
{
    return last_code(judge, path);
}

void stack_judge_free(struct stack_judge *judge)
{
    map_free(&judge->verdicts);
}

enum cause { CAUSE_NATIVE, CAUSE_GENERATED, CAUSE_KERNEL, CAUSE_DEPTH, CAUSE_COUNT };

struct breakage {
    struct tally *tally;
    struct map by_source;
    const char *worst_source;
};

static enum cause cause_of(const struct call_path *path, const struct code *last)
{
    if (path->state == STACK_AT_LIMIT)
        return CAUSE_DEPTH;
    return last->kind == KIND_NATIVE ? CAUSE_NATIVE : last->kind == KIND_KERNEL ? CAUSE_KERNEL : CAUSE_GENERATED;
}

static void add_breakage(struct breakage *breakage, const struct call_path *path, const char *source)
{
    tally_add(&breakage->tally[path->event], path->tally);
    uint64_t samples = map_get(&breakage->by_source, (uintptr_t)source, 0) + path->tally.samples;
    map_set(&breakage->by_source, (uintptr_t)source, 0, samples);
    if (samples > map_get(&breakage->by_source, (uintptr_t)breakage->worst_source, 0))
        breakage->worst_source = source;
}

static void explain(struct report *report, enum cause cause, const struct breakage *breakage)
{
    static const char *const advice[CAUSE_COUNT] = {
        [CAUSE_NATIVE] = "That code, or code just above or below it, keeps no frame pointer, as is usual for a C "
                         "library. Build what you can with -fno-omit-frame-pointer.",
        [CAUSE_GENERATED] = "A JVM keeps frame pointers only if it was started with -XX:+PreserveFramePointer, and "
                            "some of its stubs never do.",
        [CAUSE_KERNEL] = "The thread had no user stack just then, as in exec and exit, or the kernel gave none."};
    const char *amount = report_amount(report, breakage->tally);
    if (cause == CAUSE_DEPTH)
        report_diagnose(report, "broken-stacks",
                        "The stacks of %s lack their outer callers, because the kernel stops at %s frames. For more: "
                        "sudo sysctl kernel.perf_event_max_stack=1024.",
                        amount, text_count(report->profile->calls.depth_limit).text);
    else
        report_diagnose(report, "broken-stacks",
                        "The stacks of %s break off before the start of their thread, most often in %s, so their outer "
                        "callers are missing. %s",
                        amount, breakage->worst_source, advice[cause]);
}

void check_stacks(struct report *report)
{
    struct profile *profile = report->profile;
    if (!profile->calls.has_stacks)
        return;
    AUTO(stack_judge_free) struct stack_judge judge = {profile};
    struct breakage breakages[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < CAUSE_COUNT; i++)
        breakages[i].tally = arena_zeroed(&profile->arena, report->event_count, sizeof(struct tally));
    vector_each (path, &profile->calls.paths) {
        const struct code *last = last_code(&judge, path);
        if (last)
            add_breakage(&breakages[cause_of(path, last)], path, last->source);
    }
    for (size_t i = 0; i < CAUSE_COUNT; i++) {
        bool is_notable = false;
        for (size_t event = 0; event < report->event_count; event++)
            is_notable |= report_share(report, breakages[i].tally, event) >= NOTABLE_SHARE;
        if (is_notable)
            explain(report, (enum cause)i, &breakages[i]);
        map_free(&breakages[i].by_source);
    }
}
