/* Hot calls of functions that do so little that the call is much of their cost. */
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "analyze/jit/compiler_options.h"
#include "analyze/jit/inlining.h"
#include "base/file.h"
#include "base/text.h"
#include "profile/model/library_role.h"

#include <math.h>

#define PLT_SUFFIX "@plt"
/* Inlining does not help a function that spends more than this waiting for memory, an atomic or a division. */
#define LARGEST_SLOW_PART 0.3
#define NEARLY_ALWAYS 0.9

/* A small function runs at most this many instructions of its own work. Look-ahead must see it called this often. */
enum { SMALL_WORK = 16, FEWEST_CALLS_SEEN = 100 };

struct callee {
    const struct code_analysis *analysis;
    double entries;        /* This is 0 without look-ahead. */
    double work, overhead; /* These are instructions for each call. */
};

struct call {
    const struct code_analysis *caller;
    uint32_t index;
    bool is_through_plt;
};

typedef VECTOR(struct call) call_vector;

static void count_instruction(struct callee *callee, uint32_t index, double times)
{
    enum time_kind kind = callee->analysis->facts[index].time_kind;
    *(kind == TIME_CALLS || kind == TIME_SAFEPOINTS ? &callee->overhead : &callee->work) += times;
}

/* Without look-ahead, only one of the program's functions that runs straight to a return is known to be small. */
static bool count_straight_path(struct callee *callee, uint32_t entry)
{
    const struct code_analysis *analysis = callee->analysis;
    if (library_role_of(analysis->decoded->code) != LIBRARY_OF_PROGRAM)
        return false;
    uint32_t end = entry;
    for (; end < analysis->count && analysis_instruction(analysis, end)->flow != FLOW_RETURN; end++) {
        enum flow flow = analysis_instruction(analysis, end)->flow;
        if ((flow != FLOW_NEXT && flow != FLOW_BRANCH) || analysis_loop(analysis, end))
            return false;
        count_instruction(callee, end, 1);
    }
    callee->overhead++;
    return end < analysis->count && vector_last(&analysis->decoded->sampled)->instruction <= end;
}

/* A walk does not come back from a system call, or from an instruction that it cannot interpret, as rdtsc. */
static bool count_observed(struct callee *callee)
{
    const struct code_analysis *analysis = callee->analysis;
    double calls = 0, returns = 0;
    for (uint32_t i = 0; i < analysis->count; i++) {
        double times = executions_of(analysis, i) / callee->entries;
        enum flow flow = analysis_instruction(analysis, i)->flow;
        count_instruction(callee, i, times);
        calls += flow == FLOW_CALL ? times : 0;
        returns += flow == FLOW_RETURN ? times : 0;
    }
    return callee->entries >= (double)FEWEST_CALLS_SEEN && calls < 1 - NEARLY_ALWAYS && returns > NEARLY_ALWAYS;
}

static bool is_small(const struct finding_search *search, struct callee *callee)
{
    const struct code_analysis *analysis = callee->analysis;
    const struct profile *profile = search->report->profile;
    uint32_t entry =
        (uint32_t)disassembly_find(&analysis->decoded->instructions, analysis->decoded->code->entry_offset);
    if (entry >= analysis->count || !analysis->decoded->sampled.count)
        return false;
    callee->entries = executions_of(analysis, entry);
    if (!(profile->look_ahead.reached ? callee->entries > 0 && count_observed(callee)
                                      : count_straight_path(callee, entry)))
        return false;
    double all = 0, slow = 0;
    vector_each (sampled, &analysis->decoded->sampled) {
        double share = report_share(search->report, sampled->blamed, 0);
        all += share;
        slow += may_be_slow(analysis, sampled->instruction, caches_of(search->report->profile)) ? share : 0;
    }
    return callee->work <= (double)SMALL_WORK && slow <= LARGEST_SLOW_PART * all;
}

static bool has_sampled_overload(const struct profile *profile, const struct code *method)
{
    const struct code *other = jit_compilations_of(&profile->jit, method->runtime, method->name);
    while (other && other->signature == method->signature)
        other = other->namesake;
    return other;
}

static void find_calls_of(const struct finding_search *search, const struct code *callee, call_vector *calls)
{
    AUTO_FREE char *stub = string_format("%s" PLT_SUFFIX, callee->name);
    /* A Java call's bytes may still lead to an earlier compilation of its callee. */
    bool goes_by_name = code_is_hotspots(callee) && !has_sampled_overload(search->report->profile, callee);
    vector_each (hot, &search->hot) {
        const struct code *caller = (*hot)->decoded->code;
        if (caller->name == callee->name || !is_judged(*hot) || caller->kind != callee->kind ||
            caller->runtime != callee->runtime)
            continue;
        for (uint32_t i = 0; i < (*hot)->count; i++) {
            const struct instruction *instruction = analysis_instruction(*hot, i);
            const char *target = instruction->flow == FLOW_CALL ? analysis_target(*hot, i) : NULL;
            if (!target)
                continue;
            bool is_direct = instruction->has_target && caller->path == callee->path &&
                             (instruction->target - callee->address <= callee->entry_offset ||
                              (goes_by_name && text_equal(target, callee->name)));
            bool is_linked =
                callee->kind == KIND_NATIVE &&
                (text_equal(target, stub) || (!instruction->has_target && text_equal(target, callee->name)));
            if (is_direct || is_linked)
                vector_push(calls, {.caller = *hot, .index = i, .is_through_plt = !is_direct});
        }
    }
}

static const char *advice_for_java(struct arena *arena, const struct inlining_verdict *verdict,
                                   const struct code *callee)
{
    const char *force = arena_format(arena, "-XX:CompileCommand=inline,%s", callee->name);
    switch (verdict->obstacle) {
    case OBSTACLE_FORBIDDEN:
        return "remove the command \"dontinline\" from the JVM's options.";
    case OBSTACLE_SWITCHED_OFF:
        return "remove -XX:-Inline.";
    case OBSTACLE_TOO_BIG:
    case OBSTACLE_COMPILED_BIG:
        return method_is_programs_own(callee, callee->name, NULL)
                   ? "move the parts of it that seldom run into a method of their own."
                   : arena_format(arena, "force it with %s.", force);
    case OBSTACLE_TOO_DEEP:
        return "take some layers out of the chain of calls that leads here, or raise -XX:MaxInlineLevel.";
    case OBSTACLE_CALLER_IS_FULL:
        return "move this loop into a small method of its own, which has room to inline.";
    case OBSTACLE_WAS_COLD:
        return arena_format(arena, "warm the caller up on this path too, or force it with %s.", force);
    default:
        return arena_format(arena, "force it with %s%s.", force,
                            verdict->words ? "" : ", or record with --jit-log for the reason");
    }
}

/* JMH keeps calls on purpose: its own, and those that a benchmark marks. */
static bool can_be_mended(const struct finding_search *search, const struct call *call, const struct code *callee,
                          const struct inlining_verdict *verdict)
{
    const struct code *caller = call->caller->decoded->code;
    const struct frame *frame =
        analysis_cache_frame_at(search->cache, caller, analysis_offset(call->caller, call->index));
    enum obstacle obstacle = verdict->obstacle;
    if (caller->producer != PRODUCER_C2 || strstr(frame->method, "_jmhTest::") ||
        text_starts_with(callee->name, "org.openjdk.jmh.") || text_starts_with(callee->name, "java.lang.invoke."))
        return false;
    if (obstacle == OBSTACLE_FORBIDDEN)
        return !compiler_is_run_by_jmh(caller->runtime) && !(verdict->words && strstr(verdict->words, "annotation"));
    if (obstacle == OBSTACLE_UNKNOWN)
        return method_is_programs_own(callee, callee->name, NULL);
    return obstacle != OBSTACLE_VIRTUAL && obstacle != OBSTACLE_NATIVE && obstacle != OBSTACLE_RECURSIVE;
}

static void explain_java(struct finding_search *search, struct finding *finding, const struct code *callee,
                         const struct inlining_verdict *verdict)
{
    const char *phrase = inlining_phrase(verdict, search->arena);
    if (phrase)
        finding_tell(search, finding, "C2 did not inline it: %s.", phrase);
    else
        finding->certainty = CERTAINTY_LIKELY;
    finding->advice = advice_for_java(search->arena, verdict, callee);
}

static const char *outermost_file(struct finding_search *search, const struct code *code, uint32_t offset)
{
    const struct frame *frame = analysis_cache_frame_at(search->cache, code, offset);
    while (frame->caller)
        frame = frame->caller;
    return frame->file;
}

static void explain_native(struct finding_search *search, struct finding *finding, const struct call *call,
                           const struct code *callee)
{
    const struct code *caller = call->caller->decoded->code;
    const char *file = outermost_file(search, callee, 0), *own_file = outermost_file(search, caller, 0);
    if (call->is_through_plt) {
        finding_tell(search, finding, "It is in %s and is reached through the PLT, so no compiler can inline it.",
                     callee->origin);
        finding->advice = library_role_of(callee) == LIBRARY_STANDARD
                              ? "write out what it does here, or hand it more work in one call."
                          : callee->path == caller->path
                              ? "make it static or hidden, or compile with -fno-semantic-interposition."
                              : "define it as static inline in a header, or link the library statically with -flto.";
    } else if (callee->flags & CODE_FROM_GO) {
        finding->certainty = CERTAINTY_LIKELY;
        finding->advice = "move the parts of it that seldom run into a function of their own. \"go build "
                          "-gcflags=-m=2\" says why it is not inlined.";
    } else if (file && text_ends_with(file, ".rs")) {
        finding->certainty = CERTAINTY_LIKELY;
        finding->advice = "mark it #[inline], or build with lto = true.";
    } else if (file && own_file && file != own_file && !text_matches("*.h*", path_base(file))) {
        finding_tell(search, finding, "It is in %s, which the compiler of %s does not see.", path_base(file),
                     path_base(own_file));
        finding->advice = "define it as static inline in a header, or build with -flto.";
    } else {
        finding->certainty = CERTAINTY_LIKELY;
        finding->advice = "build with -O2, make it static inline, and move the parts of it that seldom run into a "
                          "function of their own.";
    }
}

static double unclaimed_share(const struct finding_search *search, const struct code_analysis *analysis)
{
    double share = 0;
    vector_each (sampled, &analysis->decoded->sampled)
        share += search_unclaimed_share(search, analysis, sampled->instruction);
    return share;
}

static double share_of_stub(const struct finding_search *search, const struct call *call)
{
    const char *name = analysis_target(call->caller, call->index);
    double share = 0;
    vector_each (hot, &search->hot)
        if (call->is_through_plt && text_ends_with(name, PLT_SUFFIX) && text_equal((*hot)->decoded->code->name, name))
            share += unclaimed_share(search, *hot);
    return share;
}

static void add_call(struct finding_search *search, const struct callee *callee, const struct call *call, double part)
{
    const struct code *code = callee->analysis->decoded->code;
    bool is_java = code_is_hotspots(code);
    struct inlining_verdict verdict = inlining_explain(search->report->profile, call->caller, call->index);
    if (is_java ? !can_be_mended(search, call, code, &verdict)
                : library_role_of(call->caller->decoded->code) != LIBRARY_OF_PROGRAM)
        return;
    struct finding *finding =
        finding_add(search, FINDING_NOT_INLINED, callee->entries > 0 ? CERTAINTY_SHOWN : CERTAINTY_LIKELY,
                    "Small call not inlined");
    finding_locate_at(search, finding, call->caller, call->index);
    finding->share = part * (unclaimed_share(search, callee->analysis) + share_of_stub(search, call));
    /* The samples of a return fall just after the call. */
    for (uint32_t i = call->index; i < MIN(call->index + 2, call->caller->count); i++)
        if (i == call->index || !may_be_slow(call->caller, i, caches_of(search->report->profile)))
            finding_claim(search, finding, call->caller, i);
    finding_tell(search, finding, "%s does %.0f instruction%s of work, and it takes %.0f more to call it and return.",
                 code->name, callee->work, plural((uint64_t)round(callee->work)),
                 callee->overhead + 1 +
                     (call->is_through_plt && analysis_instruction(call->caller, call->index)->has_target));
    if (is_java)
        explain_java(search, finding, code, &verdict);
    else
        explain_native(search, finding, call, code);
    finding_tell_library(search, finding);
}

static void judge_callee(struct finding_search *search, const struct code_analysis *analysis)
{
    const struct code *code = analysis->decoded->code;
    struct callee callee = {.analysis = analysis};
    bool is_native = code->kind == KIND_NATIVE && !text_starts_with(code->origin, "ld-");
    if (!is_judged(analysis) || !(is_native || code_is_from_c1_or_c2(code)) || !is_small(search, &callee))
        return;
    AUTO(vector_free) call_vector calls = {0};
    find_calls_of(search, code, &calls);
    double seen = 0;
    vector_each (call, &calls)
        seen += executions_of(call->caller, call->index);
    vector_each (call, &calls) {
        double part = callee.entries > 0 ? executions_of(call->caller, call->index) / fmax(seen, callee.entries)
                                         : calls.count == 1;
        if (part > 0)
            add_call(search, &callee, call, part);
    }
}

void find_small_calls(struct finding_search *search)
{
    vector_each (hot, &search->hot)
        judge_callee(search, *hot);
}
