#include "unwind/native_steps.h"

#include "unwind/rule_expression.h"

enum { LONGEST_STUB = 128, LONGEST_PROLOGUE = 64, SEARCHED_WORDS = 8 };

static bool compute(struct walk *walk, const struct thread_registers *registers, uint64_t frame_address,
                    const struct rule_value *rule, uint64_t *value)
{
    if (rule->expression.count)
        return rule_expression_evaluate(walk, registers, frame_address, rule->expression, value);
    if (rule->base != NO_DWARF_REGISTER && !registers_know(registers, rule->base))
        return false;
    *value = (rule->base == NO_DWARF_REGISTER ? frame_address : registers->values[rule->base]) + (uint64_t)rule->offset;
    return true;
}

static void restore(struct walk *walk, const struct stack_frame *frame, uint64_t frame_address,
                    const struct rule_value *rule, struct thread_registers *restored)
{
    uint64_t value;
    bool is_known = compute(walk, &frame->registers, frame_address, rule, &value);
    /* In an epilogue, a table still names the slots that have been popped. */
    if (is_known && rule->is_in_memory && value < walk_stack_pointer(walk, frame))
        return;
    if (is_known && (!rule->is_in_memory || walk_read(walk, value, &value)))
        registers_set(restored, rule->number, value);
    else
        restored->known &= ~(UINT64_C(1) << rule->number);
}

static bool apply_rule(struct walk *walk, const struct stack_frame *frame, const struct frame_rule *rule,
                       struct stack_frame *caller)
{
    const struct call_convention *convention = walk->space->convention;
    struct thread_registers *restored = &caller->registers;
    uint64_t frame_address, link = UINT64_C(1) << convention->return_column;
    if (!compute(walk, &frame->registers, 0, &rule->frame_address, &frame_address))
        return false;
    *restored = frame->registers;
    restored->known &= convention->callee_saved | (convention->has_link_register ? link : 0);
    registers_set(restored, convention->stack_pointer, frame_address);
    for (size_t i = 0; i < rule->saved_count; i++)
        restore(walk, frame, frame_address, &rule->saved[i], restored);
    if (!(restored->known & link) || !registers_know(restored, convention->stack_pointer))
        return false;
    registers_set(restored, PROGRAM_COUNTER, walk_strip_signature(walk, restored->values[convention->return_column]));
    restored->known &= ~link;
    caller->is_interrupted = rule->is_signal_frame;
    caller->has_called_stub = false;
    caller->called_by_table = true;
    return true;
}

int64_t native_frame_pointer_height(const struct walk *walk, uint64_t address)
{
    struct shape_search search = {
        .convention = walk->space->convention, .reader = walk_code(walk), .step_limit = LONGEST_PROLOGUE};
    uint64_t function = walk->space->function_at(walk->space->context, address);
    return function ? frame_shape_pointer_height(&search, function) : -1;
}

/*
 * A blocked thread shows only its stack pointer and its address. Its function's prologue tells where the frame pointer
 * points, unless arguments have been pushed since.
 */
static bool apply_rule_with_found_pointer(struct walk *walk, const struct stack_frame *frame,
                                          const struct frame_rule *rule, struct stack_frame *caller)
{
    const struct address_space *space = walk->space;
    int64_t height = native_frame_pointer_height(walk, stack_frame_site(frame));
    struct stack_frame guess = *frame;
    for (uint64_t word = 0; height >= 0 && word < SEARCHED_WORDS; word += 2) {
        registers_set(&guess.registers, space->convention->frame_pointer,
                      walk_stack_pointer(walk, frame) + (uint64_t)height + word * STACK_WORD);
        if (apply_rule(walk, &guess, rule, caller) &&
            walk_may_return_to(walk, caller->registers.values[PROGRAM_COUNTER]))
            return true;
    }
    return false;
}

bool native_step_by_rule(struct walk *walk, const struct stack_frame *frame, const struct frame_rule *rule,
                         struct stack_frame *caller)
{
    unsigned pointer = walk->space->convention->frame_pointer;
    if (rule->frame_address.base == pointer && !registers_know(&frame->registers, pointer))
        return apply_rule_with_found_pointer(walk, frame, rule, caller);
    return apply_rule(walk, frame, rule, caller);
}

/* A jump through a table looks like a stub too, so the call must be one that can have led here. */
static bool may_have_called_stub(const struct walk *walk, const struct stack_frame *frame, uint64_t return_address)
{
    struct instruction call = walk->space->convention->call_before(walk_code(walk), return_address);
    return frame->is_interrupted && call.flow == FLOW_CALL &&
           (!call.has_target || frame->registers.values[PROGRAM_COUNTER] - call.target < LONGEST_STUB ||
            walk_layout(walk, return_address).kind == LAYOUT_GENERATED);
}

bool native_step_by_guess(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    struct frame_shape shape = walk->space->shape_at(walk->space->context, frame->registers.values[PROGRAM_COUNTER]);
    const uint64_t *found = &caller->registers.values[PROGRAM_COUNTER];
    if (walk_step_by_shape(walk, frame, shape, caller) &&
        (shape.kind == SHAPE_BY_POINTER ||
         (shape.kind == SHAPE_STUB ? may_have_called_stub(walk, frame, *found) : walk_may_return_to(walk, *found))))
        return true;
    return walk_step_by_pointer(walk, frame, caller) && walk_may_return_to(walk, *found);
}

bool native_step_over_signal(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    const struct call_convention *convention = walk->space->convention;
    uint64_t slot = walk_stack_pointer(walk, frame) + convention->signal_registers_offset, value;
    *caller = (struct stack_frame){.is_interrupted = true};
    for (size_t i = 0; i < convention->signal_registers.size; i++, slot += STACK_WORD) {
        if (!walk_read(walk, slot, &value))
            return false;
        registers_set(&caller->registers, convention->signal_registers.data[i], value);
    }
    return true;
}
