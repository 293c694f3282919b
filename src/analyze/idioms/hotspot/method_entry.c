/* Finds what each call of a HotSpot method costs: inline caches, stack bangs and entry barriers. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"
#include "base/text.h"

enum { SMALLEST_BANG_OFFSET = 4096, CHECK_REACH = 12, SHORTEST_PATCHABLE_CONSTANT = 10, CODE_CACHE_SIZE = 240 << 20 };

static void find_receiver_check(struct code_analysis *analysis)
{
    uint32_t entry =
                 (uint32_t)disassembly_find(&analysis->decoded->instructions, analysis->decoded->code->entry_offset),
             last = 0;
    for (uint32_t i = 0; i < MIN(entry ? entry : CHECK_REACH, analysis->count); i++)
        last = GOES_TO(analysis, i, "ic_miss") || (entry && analysis_instruction(analysis, i)->has_target) ? i : last;
    for (uint32_t i = 0; last && i <= last; i++)
        note_instruction(analysis, i, (struct idiom_note){.kind = NOTE_INLINE_CACHE, .text = "inline cache check"});
}

/*
 * Right before a call through an inline cache, a constant that the cache expects is put in a register. That takes one
 * instruction on x86-64 and three on AArch64, with room for any address, since the JVM patches it.
 */
static void find_cached_call(struct code_analysis *analysis, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(analysis, call);
    bool is_virtual =
        frame && (text_equal(frame->bytecode, "invokevirtual") || text_equal(frame->bytecode, "invokeinterface"));
    if (!is_virtual || !analysis_instruction(analysis, call)->has_target)
        return;
    uint32_t first = call;
    while (first && analysis->operations[first - 1].result == analysis->semantics->inline_cache &&
           operands_of(analysis, first - 1)->result.id == VALUE_CONSTANT)
        if (analysis->operations[--first].verb == VERB_COPY)
            break;
    if (analysis_offset(analysis, call) - analysis_offset(analysis, first) < SHORTEST_PATCHABLE_CONSTANT)
        return;
    const char *text = frame->detail ? arena_format(&analysis->arena, "inline cache for %s", frame->detail) : NULL;
    for (uint32_t i = first; i < call; i++)
        note_instruction(analysis, i, (struct idiom_note){.kind = NOTE_INLINE_CACHE, .text = text});
}

/*
 * A callee that is not compiled is reached by way of a stub at the end of the caller, and one that was just compiled
 * may have had no name yet. Either call has an exact bytecode, and on x86-64 an aligned target, so that it can be
 * patched.
 */
static void name_call_by_bytecode(struct code_analysis *analysis, uint32_t call)
{
    const struct code *code = analysis->decoded->code;
    const struct instruction *instruction = analysis_instruction(analysis, call);
    const struct line_frame *frame = analysis_frame(analysis, call);
    if (!instruction->has_target || analysis_offset(analysis, call) >= code->stub_offset)
        return;
    const char *callee = frame && frame->detail && strstr(frame->detail, "::") ? frame->detail : NULL;
    uint64_t distance = instruction->target - code->address;
    if (distance >= code->stub_offset && distance < code->size)
        analysis_add_note(analysis, call, NOTE_CALL, callee ? callee : "Interpreter");
    else if (callee && distance + CODE_CACHE_SIZE < 2 * (uint64_t)CODE_CACHE_SIZE && call + 1 < analysis->count &&
             (instruction->address + instruction->length) % 4 == 0 && analysis_frame(analysis, call + 1) != frame &&
             !text_matches_any(TEXT_LIST("java.lang.*Math::*", "java.lang.System::*", "*.Unsafe::*"), callee))
        analysis_add_note(analysis, call, NOTE_CALL, callee);
}

static void find_entry_barrier(struct code_analysis *analysis, uint32_t branch)
{
    struct idiom_note note = {.kind = NOTE_ENTRY_BARRIER};
    for (enum side side = FALLS_THROUGH; side <= TAKEN; side++) {
        uint32_t start = side_start(analysis, branch, side), comparison = comparison_of(analysis, branch);
        if (comparison == NO_INDEX || !GOES_TO(analysis, path_end(analysis, start), "entry_barrier"))
            continue;
        note_decision(analysis, branch, note);
        note_instruction(analysis, load_of_input(analysis, comparison, 0), note);
        note_instruction(analysis, load_of_input(analysis, comparison, 1), note);
        note_slow_path(analysis, start, side == TAKEN, note);
    }
}

void find_method_entry(struct code_analysis *analysis)
{
    find_receiver_check(analysis);
    struct value stack = value_on_entry(analysis->semantics->stack_pointer);
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        const struct operands *operands = operands_of(analysis, i);
        bool is_first_in_frame = operation->verb == VERB_STORE && operands->base.id == stack.id;
        if (is_first_in_frame && (operation->memory.base == analysis->semantics->stack_pointer
                                      ? operation->memory.displacement
                                      : operands->base.offset) <= -SMALLEST_BANG_OFFSET) {
            note_instruction(analysis, i, (struct idiom_note){.kind = NOTE_STACK_BANG});
            if (i && analysis->operations[i - 1].result == operation->memory.base)
                note_instruction(analysis, i - 1, (struct idiom_note){.kind = NOTE_STACK_BANG});
        }
        if (analysis_instruction(analysis, i)->flow == FLOW_CALL) {
            find_cached_call(analysis, i);
            name_call_by_bytecode(analysis, i);
        }
        if (is_branch(analysis, i))
            find_entry_barrier(analysis, i);
    }
}
