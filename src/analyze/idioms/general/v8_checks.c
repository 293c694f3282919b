/* Finds V8's deoptimisation exits, and its checks of an object's map, which is V8's word for its class. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/general/finders.h"
#include "base/text.h"

/* A reference has its lowest bit set, so the first word of its object is one byte below it. */
enum { OBJECT_TAG = 1, X86_ROOT_REGISTER = 13, X86_EXIT_LENGTH = 4 };

/* V8 marks the names of optimised functions with a star, or with a plus for its middle tier. */
static bool is_optimised_by_v8(const struct code *code)
{
    return code->kind == KIND_JIT && text_matches_any(TEXT_LIST("JS:*", "LazyCompile:*", "Function:*"), code->name) &&
           strchr("*+", strchr(code->name, ':')[1]) && strchr(code->name, ':')[1];
}

/* An exit is a short call through the start of the isolate's table of builtins. */
static bool has_shape_of_exit(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction *instruction = analysis_instruction(analysis, index);
    return instruction->flow == FLOW_CALL && instruction->length == X86_EXIT_LENGTH &&
           analysis->operations[index].memory.base == X86_ROOT_REGISTER;
}

/* The exits are a run at the end of the code, which nothing falls into. Returns the first, or NO_INDEX. */
static uint32_t first_exit(const struct code_analysis *analysis, uint32_t *end)
{
    uint32_t first = NO_INDEX;
    for (uint32_t i = 1; i < analysis->count; i++) {
        bool starts_run = has_shape_of_exit(analysis, i) && !has_shape_of_exit(analysis, i - 1);
        if (starts_run && analysis->decoded->instructions.items[i].is_jump_target)
            first = *end = i;
        if (first != NO_INDEX && *end == i && has_shape_of_exit(analysis, i))
            ++*end;
    }
    return first;
}

static uint32_t load_of_map(const struct code_analysis *analysis, uint32_t comparison)
{
    for (size_t i = 0; analysis->operations[comparison].verb == VERB_COMPARE && i < 2; i++) {
        uint32_t load = load_of_input(analysis, comparison, i);
        const struct memory_operand *memory = load == NO_INDEX ? NULL : &analysis->operations[load].memory;
        if (memory && memory->displacement == -OBJECT_TAG && memory->index == NO_REGISTER && memory->size >= 4)
            return load;
    }
    return NO_INDEX;
}

static void note_check(struct code_analysis *analysis, uint32_t branch, bool deoptimises)
{
    uint32_t comparison = comparison_of(analysis, branch);
    enum condition condition = analysis->operations[branch].condition;
    if (comparison == NO_INDEX || (condition != IF_EQUAL && condition != IF_DIFFERENT))
        return;
    const struct operation *test = &analysis->operations[comparison];
    uint32_t load = load_of_map(analysis, comparison);
    if (load != NO_INDEX) {
        struct idiom_note note = {.kind = NOTE_TYPE_CHECK, .text = "map check"};
        note_instruction(analysis, load, note);
        note_with_setup(analysis, comparison, note);
        note_instruction(analysis, branch, note);
    } else if (deoptimises && test->verb == VERB_TEST && test->has_constant && test->constant == OBJECT_TAG) {
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_TYPE_CHECK, .text = "small-integer check"});
    }
}

void find_v8_checks(struct code_analysis *analysis)
{
    if (!is_optimised_by_v8(analysis->decoded->code))
        return;
    struct idiom_note exit = {.kind = NOTE_UNCOMMON_TRAP, .text = "deoptimisation exit"};
    uint32_t end = 0, first = first_exit(analysis, &end);
    for (uint32_t i = first; i < end; i++) {
        analysis->facts[i].is_slow_path = true;
        note_instruction(analysis, i, exit);
    }
    for (uint32_t i = 0; i < MIN(first, analysis->count); i++) {
        uint32_t target = analysis_instruction(analysis, i)->has_target && i + 1 == analysis_block(analysis, i)->end
                              ? side_start(analysis, i, TAKEN)
                              : NO_INDEX;
        bool deoptimises = target >= first && target < end;
        if (deoptimises)
            note_instruction(analysis, i, exit);
        note_check(analysis, i, deoptimises);
    }
}
