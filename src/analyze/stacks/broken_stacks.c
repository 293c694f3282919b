#include "analyze/stacks/broken_stacks.h"

#include "base/text.h"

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

/* Returns the code in which the stack broke off, or NULL. */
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

const struct code **stack_breaks_find(const struct profile *profile, struct arena *arena)
{
    const struct calls *calls = &profile->calls;
    const struct code **breaks = arena_zeroed(arena, calls->paths.count + 1, sizeof *breaks);
    struct stack_judge judge = {.profile = profile};
    for (size_t i = 0; i < calls->paths.count; i++)
        breaks[i] = last_code(&judge, &calls->paths.items[i]);
    map_free(&judge.verdicts);
    return breaks;
}
