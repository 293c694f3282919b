#include "analyze/stacks/broken_stacks.h"

#include "base/text.h"
#include "profile/model/library_role.h"

enum verdict { NOT_JUDGED, IS_OUTERMOST, IS_CALLED };

struct stack_judge {
    const struct profile *profile;
    struct map verdicts;
};

static bool ever_returns(const struct isa *isa, const struct code *code)
{
    for (size_t at = 0; at < code->bytes.size;) {
        struct instruction next =
            isa->decode((struct bytes){.data = code->bytes.data + at, .size = code->bytes.size - at}, at);
        if (next.flow == FLOW_RETURN)
            return true;
        at += next.length;
    }
    return false;
}

/* Where a function of that name must be for a thread to start in it. A program is free to use most of these names. */
enum home { IN_ANY_FILE, IN_SYSTEM_LIBRARY, IN_KERNEL };

static bool is_at_home(const struct profile *profile, const struct code *code, enum home home)
{
    if (home == IN_KERNEL || code->kind == KIND_KERNEL)
        return home == IN_KERNEL && code->kind == KIND_KERNEL;
    if (home == IN_ANY_FILE || library_role_of(code) == LIBRARY_STANDARD || text_matches("*dyld*", code->origin))
        return true;
    /* Imported text may not tell a function's file. */
    if (code->missing && text_equal(code->origin, "unknown"))
        return !text_equal(code->name, "start");
    /* A static program has the library inside it, and ends its threads by a system call, not by a return. */
    return !code->missing && text_equal(code->name, "start_thread") && !ever_returns(profile->isa, code);
}

static bool starts_a_thread(const struct profile *profile, const struct code *code)
{
    static const struct {
        const char *glob;
        enum home home;
    } starts[] = {
        {.glob = "main"},
        {.glob = "_start"},
        {.glob = "__libc_start_*"},
        {.glob = "libc_start_main_stage2"},
        {.glob = "__clone"},
        {.glob = "__clone3"},
        {.glob = "__GI___clone*"},
        {.glob = "_pthread_start"},
        {.glob = "_pthread_wqthread"},
        {.glob = "start_wqthread", .home = IN_SYSTEM_LIBRARY},
        {.glob = "runtime.goexit*"},
        {.glob = "runtime.mstart*"},
        {.glob = "runtime.mcall*"},
        {.glob = "runtime.rt0_go*"},
        {.glob = "start_thread", .home = IN_SYSTEM_LIBRARY},
        {.glob = "clone", .home = IN_SYSTEM_LIBRARY},
        {.glob = "clone3", .home = IN_SYSTEM_LIBRARY},
        {.glob = "start", .home = IN_SYSTEM_LIBRARY},
        {.glob = "thread_start", .home = IN_SYSTEM_LIBRARY},
        /* From these on, the thread has no user stack. */
        {.glob = "do_exit", .home = IN_KERNEL},
        {.glob = "load_elf_binary", .home = IN_KERNEL},
        {.glob = "ret_from_fork*", .home = IN_KERNEL},
        {.glob = "*_startup_64*", .home = IN_KERNEL},
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (code->kind != KIND_JIT && text_matches(starts[i].glob, code->name) && !strchr(code->name, ':') &&
            is_at_home(profile, code, starts[i].home))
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

/* Returns the code in which the stack broke off, or NULL. */
static const struct code *last_code(struct stack_judge *judge, const struct call_path *path)
{
    struct caller_walk walk = calls_walk(&judge->profile->calls, path);
    const struct code *code = path->code;
    if (!path->has_stack || path->end == STACK_END_WHOLE || path->end == STACK_END_NO_USER_STACK ||
        code->gap == GAP_NO_STACK)
        return NULL;
    /* What a walk finds beyond the start of a thread is chance, so the start need not be last. */
    for (const struct call_site *site; (site = caller_walk_next(&walk));)
        if (is_outermost(judge, code = site->code))
            return NULL;
    return is_outermost(judge, code) ? NULL : code;
}

void stacks_judge(struct report *report)
{
    const struct calls *calls = &report->profile->calls;
    report->stack_breaks = arena_zeroed(&report->arena, calls->paths.count + 1, sizeof *report->stack_breaks);
    struct stack_judge judge = {.profile = report->profile};
    vector_each (path, &calls->paths) {
        const struct code *last = report->stack_breaks[path - calls->paths.items] = last_code(&judge, path);
        if (!path->event && path->has_stack && path->code->gap != GAP_NO_STACK)
            *(last ? &report->broken_stacks[break_cause_of(path)] : &report->whole_stacks) += path->tally.samples;
    }
    map_free(&judge.verdicts);
}
