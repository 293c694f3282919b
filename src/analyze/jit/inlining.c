#include "analyze/jit/inlining.h"

#include "analyze/jit/compiler_options.h"
#include "base/text.h"
#include "recording/kept_calls.h"
#include "recording/tier_layout.h"

struct call {
    const struct code *caller, *callee; /* The callee is NULL unless the call goes straight to code that was sampled. */
    const struct line_table *lines;
    const struct line_frame *frame;
    const char *target; /* This may be NULL. */
};

static const struct line_frame *outer_frame(const struct call *call, const struct line_frame *frame)
{
    return frame->caller == NO_FRAME ? NULL : &call->lines->frames.items[frame->caller];
}

static const struct line_method *method_of(const struct call *call, const struct line_frame *frame)
{
    return &call->lines->methods.items[frame->method];
}

/* Kotlin's inline functions have frames without a signature, of which the JVM knows nothing. */
static bool is_jvms(const struct call *call, const struct line_frame *frame)
{
    return *method_of(call, frame)->signature;
}

static const char *without_class(const char *method)
{
    const char *joint = method ? strstr(method, "::") : NULL;
    return joint ? joint + 2 : "";
}

static void add_path(const struct call *call, const struct line_frame *frame, struct buffer *path)
{
    if (!frame)
        return;
    add_path(call, outer_frame(call, frame), path);
    if (is_jvms(call, frame))
        buffer_add_varint(path, (uint64_t)frame->bci);
}

/* A call with two receivers may have a reason for each, and one for the rest. Returns false if none is this call's. */
static bool find_logged(const struct call *call, bool is_virtual, struct kept_call *found)
{
    AUTO(buffer_free) struct buffer path = {0};
    add_path(call, call->frame, &path);
    const char *caller = without_class(method_of(call, call->frame)->name);
    int best = -1;
    struct kept_call kept;
    for (struct cursor cursor = cursor_over(call->caller->kept_calls); kept_calls_next(&cursor, &kept);) {
        if (!bytes_equal(kept.path, buffer_bytes(&path)) ||
            (is_jvms(call, call->frame) && !text_equal(kept.caller, caller)))
            continue;
        bool says_virtual = text_equal(kept.reason, "virtual call") || text_equal(kept.reason, "no static binding");
        int fit = is_virtual                                                            ? (says_virtual ? 0 : -1)
                  : text_equal(kept.callee, call->target)                               ? 2 + !says_virtual
                  : text_equal(without_class(kept.callee), without_class(call->target)) ? !says_virtual
                  : *without_class(call->target)                                        ? -1
                                                                                        : 0;
        if (fit >= 0 && fit >= best) {
            best = fit;
            *found = kept;
        }
    }
    return best >= 0;
}

static enum obstacle obstacle_in(const char *words)
{
    static const struct {
        const char *glob;
        enum obstacle obstacle;
    } reasons[] = {
        {.glob = "virtual call", .obstacle = OBSTACLE_VIRTUAL},
        {.glob = "no static binding", .obstacle = OBSTACLE_VIRTUAL},
        {.glob = "native method", .obstacle = OBSTACLE_NATIVE},
        {.glob = "* by Compile*", .obstacle = OBSTACLE_FORBIDDEN},
        {.glob = "* by annotation", .obstacle = OBSTACLE_FORBIDDEN},
        {.glob = "recursive*", .obstacle = OBSTACLE_RECURSIVE},
        {.glob = "hot method too big", .obstacle = OBSTACLE_TOO_BIG},
        {.glob = "callee is too large", .obstacle = OBSTACLE_TOO_BIG},
        {.glob = "already compiled into a big method", .obstacle = OBSTACLE_COMPILED_BIG},
        {.glob = "inlining too deep", .obstacle = OBSTACLE_TOO_DEEP},
        {.glob = "*DesiredMethodLimit", .obstacle = OBSTACLE_CALLER_IS_FULL},
        {.glob = "NodeCountInliningCutoff", .obstacle = OBSTACLE_CALLER_IS_FULL},
        /* C2 applies these lower limits only to a call that it takes for cold. */
        {.glob = "too big", .obstacle = OBSTACLE_WAS_COLD},
        {.glob = "already compiled into a medium method", .obstacle = OBSTACLE_WAS_COLD},
        {.glob = "never executed", .obstacle = OBSTACLE_WAS_COLD},
        {.glob = "call site not reached", .obstacle = OBSTACLE_WAS_COLD},
        {.glob = "low call site frequency", .obstacle = OBSTACLE_WAS_COLD},
        {.glob = "*MinInliningThreshold*", .obstacle = OBSTACLE_WAS_COLD},
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (text_matches(reasons[i].glob, words))
            return reasons[i].obstacle;
    return OBSTACLE_OTHER;
}

/* The verdict has the obstacle only if the size is over the flag's value. */
static struct inlining_verdict against_limit(const struct call *call, enum obstacle obstacle, const char *flag,
                                             uint64_t size)
{
    uint64_t limit = compiler_flag(call->caller->runtime, flag, UINT64_MAX);
    return size > limit ? (struct inlining_verdict){.obstacle = obstacle, .size = size, .limit = limit, .flag = flag}
                        : (struct inlining_verdict){0};
}

static struct inlining_verdict by_bytecode_size(const struct call *call, uint64_t size)
{
    if (call->caller->tier == TIER_C2)
        return against_limit(call, OBSTACLE_TOO_BIG, "FreqInlineSize", size);
    bool has_own_flag = runtime_fact(call->caller->runtime, "C1MaxInlineSize");
    return against_limit(call, OBSTACLE_TOO_BIG, has_own_flag ? "C1MaxInlineSize" : "MaxInlineSize", size);
}

static struct inlining_verdict by_compiled_size(const struct call *call)
{
    const struct code *callee = call->callee;
    if (!callee || callee->tier != TIER_C2 || callee->compile_id > call->caller->compile_id)
        return (struct inlining_verdict){0};
    /* JDK 8 reports code without its stubs. */
    uint64_t end = callee->stub_offset ? callee->stub_offset : callee->size;
    return against_limit(call, OBSTACLE_COMPILED_BIG, "InlineSmallCode", end - MIN(callee->entry_offset, end));
}

/* The frames of method handles do not count towards the depth. */
static struct inlining_verdict by_depth(const struct call *call)
{
    uint64_t depth = 0, repeats = 0;
    for (const struct line_frame *frame = call->frame; frame; frame = outer_frame(call, frame)) {
        const struct line_method *method = method_of(call, frame);
        if (is_jvms(call, frame) && !text_starts_with(method->name, "java.lang.invoke."))
            depth++;
        repeats += call->callee && text_equal(method->name, call->callee->name) &&
                   text_equal(method->signature, call->callee->signature);
    }
    if (repeats > compiler_flag(call->caller->runtime, "MaxRecursiveInlineLevel", UINT64_MAX))
        return (struct inlining_verdict){.obstacle = OBSTACLE_RECURSIVE};
    /* The compiled method is at level 0, and may call one level beyond the flag's value. */
    return against_limit(call, OBSTACLE_TOO_DEEP, "MaxInlineLevel", depth - MIN(depth, 1));
}

static struct inlining_verdict by_rules(const struct call *call)
{
    const struct runtime *runtime = call->caller->runtime;
    const char *signature = call->callee ? call->callee->signature : NULL;
    if (call->callee && call->callee->flags & CODE_NATIVE_WRAPPER)
        return (struct inlining_verdict){.obstacle = OBSTACLE_NATIVE};
    /* Such orders override the limits, and hotasm does not read a file of directives. */
    if (!*without_class(call->target) || runtime_fact(runtime, "CompilerDirectivesFile") ||
        compiler_command(runtime, "inline", call->target, signature) == COMMAND_MATCHES)
        return (struct inlining_verdict){0};
    if (compiler_command(runtime, "dontinline", call->target, signature) == COMMAND_MATCHES)
        return (struct inlining_verdict){.obstacle = OBSTACLE_FORBIDDEN};
    if (!call->callee)
        return (struct inlining_verdict){0};
    if (!compiler_flag(runtime, "Inline", true))
        return (struct inlining_verdict){.obstacle = OBSTACLE_SWITCHED_OFF};
    struct inlining_verdict verdict = by_bytecode_size(call, call->callee->bytecode_size);
    if (!verdict.obstacle && call->caller->tier == TIER_C2)
        verdict = by_compiled_size(call);
    return verdict.obstacle || call->caller->tier != TIER_C2 ? verdict : by_depth(call);
}

static struct inlining_verdict by_log(const struct call *call, const struct kept_call *kept)
{
    enum obstacle obstacle = obstacle_in(kept->reason);
    struct inlining_verdict verdict = obstacle == OBSTACLE_TOO_BIG        ? by_bytecode_size(call, kept->callee_size)
                                      : obstacle == OBSTACLE_COMPILED_BIG ? by_compiled_size(call)
                                      : obstacle == OBSTACLE_TOO_DEEP     ? by_depth(call)
                                                                          : (struct inlining_verdict){0};
    if (verdict.obstacle != obstacle)
        verdict = (struct inlining_verdict){.obstacle = obstacle};
    verdict.words = kept->reason;
    return verdict;
}

static const struct code *callee_of(const struct profile *profile, const struct code *caller, const char *name,
                                    const struct instruction *instruction)
{
    for (const struct code *code = name ? jit_compilations_of(&profile->jit, caller->runtime, name) : NULL; code;
         code = code->namesake)
        if (instruction->has_target && instruction->target - code->address <= code->entry_offset)
            return code;
    return NULL;
}

static bool is_dispatch_stub(const char *name)
{
    return text_matches("?table stub*", name) || text_starts_with(name, "InlineCacheBuffer");
}

/* A call into the JVM may be filed under the bytecode of a Java call, as when an intrinsic allocates. */
static bool leads_to_java(const struct call *call, const struct instruction_facts *facts)
{
    if (!text_starts_with(call->frame->bytecode ? call->frame->bytecode : "", "invoke") ||
        facts->kinds & (JVM_MACHINERY | NOTE_BIT(NOTE_UNCOMMON_TRAP)) & ~NOTE_BIT(NOTE_INLINE_CACHE))
        return false;
    /* The bytecode may name another class than the one that has the method. */
    return !call->target || call->callee ||
           (*without_class(call->target) &&
            text_equal(without_class(call->target), without_class(call->frame->detail))) ||
           is_dispatch_stub(call->target) || text_matches("*resolve_*call*", call->target);
}

struct inlining_verdict inlining_explain(const struct profile *profile, const struct code_analysis *analysis,
                                         uint32_t index)
{
    struct call call = {.caller = analysis->decoded->code,
                        .lines = analysis->decoded->lines,
                        .frame = analysis_frame(analysis, index),
                        .target = analysis_target(analysis, index)};
    if (!call.frame || !code_is_from_c1_or_c2(call.caller))
        return (struct inlining_verdict){0};
    call.callee = callee_of(profile, call.caller, call.target, analysis_instruction(analysis, index));
    if (!leads_to_java(&call, &analysis->facts[index]))
        return (struct inlining_verdict){0};
    bool is_virtual = (call.target && is_dispatch_stub(call.target)) ||
                      (index && analysis->facts[index - 1].kinds & NOTE_BIT(NOTE_INLINE_CACHE));
    if (call.target && strstr(call.target, "resolve_") && !call.callee)
        call.target = NULL;
    struct kept_call kept;
    if (find_logged(&call, is_virtual, &kept))
        return by_log(&call, &kept);
    return is_virtual ? (struct inlining_verdict){.obstacle = OBSTACLE_VIRTUAL} : by_rules(&call);
}

const char *inlining_phrase(const struct inlining_verdict *verdict, struct arena *arena)
{
    static const char *const phrases[OBSTACLE_WAS_COLD + 1] = {[OBSTACLE_VIRTUAL] = "virtual call",
                                                               [OBSTACLE_NATIVE] = "native method",
                                                               [OBSTACLE_FORBIDDEN] = "a CompileCommand forbids it",
                                                               [OBSTACLE_SWITCHED_OFF] = "-XX:-Inline",
                                                               [OBSTACLE_RECURSIVE] = "recursive call"};
    if (!verdict->flag)
        return verdict->words ? arena_format(arena, "\"%s\"", verdict->words) : phrases[verdict->obstacle];
    const char *unit = verdict->obstacle == OBSTACLE_TOO_BIG        ? "bytes of bytecode"
                       : verdict->obstacle == OBSTACLE_COMPILED_BIG ? "bytes of machine code"
                                                                    : "calls deep";
    const char *figures = arena_format(arena, "%s %s, over %s (%s)", text_count(verdict->size).text, unit,
                                       verdict->flag, text_count(verdict->limit).text);
    return verdict->words ? arena_format(arena, "\"%s\", %s", verdict->words, figures) : figures;
}

/* A call has no name if the JVM reported its callee after the caller's bytes were last read. */
static void name_late_callee(const struct profile *profile, struct code_analysis *analysis, uint32_t index)
{
    const struct instruction *call = analysis_instruction(analysis, index);
    const struct runtime *runtime = analysis->decoded->code->runtime;
    const struct code *callee =
        call->has_target && runtime ? jit_compilation_at(&profile->jit, runtime, call->target) : NULL;
    const struct line_frame *frame = callee ? analysis_frame(analysis, index) : NULL;
    if (frame && frame->detail && text_equal(without_class(frame->detail), without_class(callee->name)))
        analysis_add_note(analysis, index, NOTE_CALL, callee->name);
}

void inlining_add_notes(const struct profile *profile, struct code_analysis *analysis)
{
    const struct code *code = analysis->decoded->code;
    for (uint32_t i = 0; tier_is_final(code->tier) && i < analysis->count; i++) {
        if (analysis_instruction(analysis, i)->flow != FLOW_CALL)
            continue;
        name_late_callee(profile, analysis, i);
        struct inlining_verdict verdict = inlining_explain(profile, analysis, i);
        const char *phrase = inlining_phrase(&verdict, &analysis->arena);
        if (phrase)
            analysis_add_note(analysis, i, NOTE_NOT_INLINED, arena_format(&analysis->arena, "not inlined: %s", phrase));
    }
}
