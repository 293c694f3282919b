#include "unwind/unwinder.h"

#include "unwind/hotspot_steps.h"
#include "unwind/native_steps.h"

enum outcome { FOUND_CALLER, FOUND_START, FOUND_NOTHING, FOUND_OTHER_STACK };

static bool has_registers(const struct address_space *space, const struct snapshot *snapshot)
{
    return registers_know(&snapshot->registers, PROGRAM_COUNTER) &&
           registers_know(&snapshot->registers, space->convention->stack_pointer);
}

/* A return address that no call comes before is the very start of its code, so its own byte tells what that is. */
static struct frame_layout layout_of(const struct walk *walk, const struct stack_frame *frame, uint64_t *site)
{
    uint64_t address = frame->registers.values[PROGRAM_COUNTER];
    *site = stack_frame_site(frame);
    struct frame_layout layout = walk_layout(walk, *site);
    if (frame->is_interrupted || layout.rule || address < layout.end || layout.kind == LAYOUT_NATIVE)
        return layout;
    struct frame_layout own = walk_layout(walk, address);
    if (own.kind != LAYOUT_RETURN_BARRIER && own.kind != LAYOUT_INTERPRETER_RETURN && layout.kind != LAYOUT_NO_CODE)
        return layout;
    *site = address;
    return own;
}

static enum outcome step_without_table(struct walk *walk, const struct stack_frame *frame, enum layout_kind kind,
                                       struct stack_frame *caller, uint64_t *site)
{
    uint64_t address = frame->registers.values[PROGRAM_COUNTER];
    if (kind == LAYOUT_NATIVE && walk_is_signal_return(walk, address)) {
        *site = address;
        return native_step_over_signal(walk, frame, caller) ? FOUND_CALLER : FOUND_NOTHING;
    }
    /* A coroutine's first function gets a return address that was never called from, and is the start of a function. */
    if (kind == LAYOUT_NATIVE && frame->called_by_table && !frame->is_interrupted &&
        !walk_may_return_to(walk, address) && walk->space->function_at(walk->space->context, address) == address) {
        *site = address;
        return FOUND_START;
    }
    return native_step_by_guess(walk, frame, caller) ? FOUND_CALLER : FOUND_NOTHING;
}

/* `site` is an address in the frame's instruction, and may be replaced by a better one. */
static enum outcome step(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                         struct stack_frame *caller, uint64_t *site)
{
    const struct frame_rule *rule = layout->rule;
    if (rule && (rule->is_outermost || rule->switches_stacks))
        return rule->is_outermost ? FOUND_START : FOUND_OTHER_STACK;
    /* On AArch64, such a table leaves out most of the registers. */
    if (rule && rule->is_signal_frame && !frame->is_interrupted && walk_is_signal_return(walk, *site + 1))
        return step_without_table(walk, frame, layout->kind, caller, site);
    if (rule && !native_step_by_rule(walk, frame, rule, caller))
        return FOUND_NOTHING;
    if (rule)
        return caller->registers.values[PROGRAM_COUNTER] ? FOUND_CALLER : FOUND_START;
    if (layout->kind == LAYOUT_NATIVE || layout->kind == LAYOUT_GENERATED)
        return step_without_table(walk, frame, layout->kind, caller, site);
    uint64_t bytecode = 0, original = hotspot_original_address(walk, frame, layout);
    bool is_found = hotspot_step(walk, frame, layout, caller, &bytecode);
    if (bytecode || original != frame->registers.values[PROGRAM_COUNTER])
        *site = bytecode ? bytecode : original - 1;
    return is_found ? FOUND_CALLER : FOUND_NOTHING;
}

/*
 * The kernel followed the frame pointers when it took the sample, wherever they led. This returns the index of the
 * caller that it found for this frame, or the count of callers if it did not come by.
 */
static uint32_t find_kernels_caller(struct walk *walk, const struct stack_frame *frame)
{
    const struct snapshot *snapshot = walk->snapshot;
    const struct sample *sample = &snapshot->sample;
    uint32_t next = sample->kernel_caller_count + (sample->mode != MODE_USER);
    uint64_t pointer = snapshot->registers.values[walk->space->convention->frame_pointer];
    uint64_t top = snapshot->registers.values[walk->space->convention->stack_pointer];
    for (; next < sample->caller_count && pointer != walk_frame_pointer(walk, frame); next++)
        if (pointer - top >= snapshot->stack.size || !walk_read(walk, pointer, &pointer))
            return sample->caller_count;
    return MIN(next, sample->caller_count);
}

/* Without a table, as in any Mach-O file, the function's prologue has to show it. */
static bool keeps_frame_pointer(const struct walk *walk, uint64_t site)
{
    const struct address_space *space = walk->space;
    struct frame_layout layout = walk_layout(walk, site);
    const struct frame_rule *rule = layout.rule;
    if (rule)
        return !rule->frame_address.expression.count && rule->frame_address.offset == 2L * STACK_WORD &&
               rule->frame_address.base == space->convention->frame_pointer;
    return layout.kind == LAYOUT_NATIVE && native_frame_pointer_height(walk, site) >= 0;
}

static void note_kernels_callers(struct walk *walk, const struct stack_frame *frame, struct unwound_stack *stack)
{
    const struct sample *sample = &walk->snapshot->sample;
    uint32_t next = stack->first_of_kernels = find_kernels_caller(walk, frame);
    for (uint64_t site = stack_frame_site(frame); next < sample->caller_count && keeps_frame_pointer(walk, site);
         next++)
        site = sample->callers[next] - 1;
    stack->count_of_kernels = next - stack->first_of_kernels;
}

/* Takes the kernel's callers from this frame on, if they reach the start of the thread. */
static bool take_kernels_callers(struct walk *walk, const struct stack_frame *frame, struct unwound_stack *stack)
{
    const struct sample *sample = &walk->snapshot->sample;
    uint32_t next = find_kernels_caller(walk, frame);
    size_t own_count = stack->callers.count;
    for (; next < sample->caller_count; next++) {
        const struct frame_rule *rule = walk_layout(walk, sample->callers[next] - 1).rule;
        if (!rule)
            break;
        vector_push(&stack->callers, {.address = sample->callers[next]});
        if (rule->is_outermost)
            return true;
    }
    stack->callers.count = own_count;
    return false;
}

/* Only the frame pointer is known on the other stack, so the walk goes on by that until it finds the start. */
static enum stack_end follow_pointers(struct walk *walk, uint64_t pointer, struct unwound_stack *stack)
{
    struct stack_frame frame;
    walk_make_caller(walk, 0, pointer, pointer, &frame);
    while (stack->callers.count < UNWOUND_DEPTH_LIMIT) {
        registers_set(&frame.registers, walk->space->convention->stack_pointer, walk_frame_pointer(walk, &frame));
        if (!walk_step_by_pointer(walk, &frame, &frame))
            return walk->has_failed_to_read ? STACK_END_UNREADABLE : STACK_END_NO_RULE;
        struct frame_layout layout = walk_layout(walk, stack_frame_site(&frame));
        if (layout.kind == LAYOUT_NO_CODE)
            return STACK_END_NO_CODE;
        vector_push(&stack->callers, {.address = frame.registers.values[PROGRAM_COUNTER],
                                      .stack_pointer = walk_stack_pointer(walk, &frame)});
        stack->certain_count += !walk->has_read_later;
        if (layout.rule && layout.rule->is_outermost)
            return STACK_END_WHOLE;
    }
    return STACK_END_TOO_DEEP;
}

static enum stack_end cross_stacks(struct walk *walk, const struct stack_frame *frame, struct unwound_stack *stack)
{
    if (walk->has_read_later || !take_kernels_callers(walk, frame, stack))
        return follow_pointers(walk, walk_frame_pointer(walk, frame), stack);
    stack->certain_count = stack->callers.count;
    return STACK_END_WHOLE;
}

/* A function that has made no frame leaves the stack pointer alone, and a signal may come on any stack. */
static bool makes_progress(const struct walk *walk, const struct stack_frame *frame, const struct stack_frame *caller)
{
    uint64_t inner = walk_stack_pointer(walk, frame), outer = walk_stack_pointer(walk, caller);
    return outer > inner || caller->is_interrupted || (outer == inner && frame->is_interrupted);
}

static enum stack_end walk_frames(struct walk *walk, struct unwound_stack *stack)
{
    struct stack_frame frames[2] = {{.registers = walk->snapshot->registers, .is_interrupted = true}};
    for (size_t depth = 0; depth <= UNWOUND_DEPTH_LIMIT; depth++) {
        struct stack_frame *frame = &frames[depth % 2], *caller = &frames[(depth + 1) % 2];
        uint64_t site;
        struct frame_layout layout = layout_of(walk, frame, &site);
        if (layout.kind == LAYOUT_NO_CODE)
            return STACK_END_NO_CODE;
        if (layout.kind >= LAYOUT_JAVA_METHOD && !stack->innermost_java)
            stack->innermost_java = site;
        bool is_certain = !walk->has_read_later;
        uint64_t own_site = site;
        enum outcome outcome = step(walk, frame, &layout, caller, &site);
        if (depth) {
            vector_push(&stack->callers, {.address = site + 1, .stack_pointer = walk_stack_pointer(walk, frame)});
            stack->certain_count += is_certain && (site == own_site || !walk->has_read_later);
        } else if (layout_is_interpreter(layout.kind) && site != own_site) {
            stack->bytecode = site;
        }
        if (is_certain && (walk->has_read_later || walk->has_failed_to_read))
            note_kernels_callers(walk, frame, stack);
        if (outcome == FOUND_START)
            return STACK_END_WHOLE;
        if (outcome == FOUND_OTHER_STACK)
            return cross_stacks(walk, frame, stack);
        if (outcome == FOUND_NOTHING || !makes_progress(walk, frame, caller))
            return walk->has_failed_to_read && (layout.rule || !walk->space->read || walk->has_run_out)
                       ? STACK_END_UNREADABLE
                       : STACK_END_NO_RULE;
    }
    return STACK_END_TOO_DEEP;
}

void unwind(const struct address_space *space, const struct snapshot *snapshot, struct unwound_stack *stack)
{
    uint8_t window[LATER_WINDOW_SIZE];
    struct walk walk = {.space = space, .snapshot = snapshot, .window = window};
    stack->bytecode = stack->innermost_java = stack->callers.count = stack->certain_count = stack->count_of_kernels = 0;
    if (has_registers(space, snapshot))
        stack->end = walk_frames(&walk, stack);
    else
        stack->end = snapshot->sample.mode == MODE_USER ? STACK_END_UNREADABLE : STACK_END_NO_USER_STACK;
    stack->has_read_later = walk.has_read_later;
}

uint64_t unwind_bytecode(const struct address_space *space, const struct snapshot *snapshot)
{
    if (!has_registers(space, snapshot))
        return 0;
    struct frame_layout layout = space->layout_at(space->context, snapshot->registers.values[PROGRAM_COUNTER]);
    if (!layout_is_interpreter(layout.kind))
        return 0;
    /* The innermost frame is gone within microseconds, so later memory would tell nothing. */
    struct address_space only_copy = *space;
    only_copy.read = NULL;
    struct walk walk = {.space = &only_copy, .snapshot = snapshot};
    struct stack_frame frame = {.registers = snapshot->registers, .is_interrupted = true}, caller;
    uint64_t bytecode = 0;
    hotspot_step(&walk, &frame, &layout, &caller, &bytecode);
    return bytecode;
}

void unwind_registers(const struct address_space *space, const struct snapshot *snapshot, register_list *callers)
{
    struct address_space only_copy = *space;
    only_copy.read = NULL;
    struct walk walk = {.space = &only_copy, .snapshot = snapshot};
    struct stack_frame frame = {.registers = snapshot->registers, .is_interrupted = true}, caller;
    for (callers->count = 0; has_registers(space, snapshot) && callers->count < UNWOUND_DEPTH_LIMIT; frame = caller) {
        uint64_t site;
        struct frame_layout layout = layout_of(&walk, &frame, &site);
        if (layout.kind == LAYOUT_NO_CODE || step(&walk, &frame, &layout, &caller, &site) != FOUND_CALLER ||
            caller.is_interrupted || !makes_progress(&walk, &frame, &caller))
            return;
        for (size_t i = 0; layout.kind > LAYOUT_GENERATED && i < space->convention->hotspots_own.size; i++) {
            uint8_t number = space->convention->hotspots_own.data[i];
            if (registers_know(&frame.registers, number))
                registers_set(&caller.registers, number, frame.registers.values[number]);
        }
        vector_push(callers, caller.registers);
    }
}

void unwound_stack_free(struct unwound_stack *stack)
{
    vector_free(&stack->callers);
}
