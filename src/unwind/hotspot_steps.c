#include "unwind/hotspot_steps.h"

/* These are the words of an interpreted frame, counted down from its frame pointer. */
enum {
    SLOT_CALLERS_STACK = 1,
    SLOT_CALL_IN_PROGRESS = 2, /* It is 0 unless the method is calling another Java method. */
    SLOT_METHOD = 3,
    /* Which of these holds the bytecode's address depends on the JDK and the architecture. */
    FIRST_SLOT_OF_BYTECODE = 7,
    LAST_SLOT_OF_BYTECODE = 9,
};

enum {
    POPPING_STEPS = 2,
    EPILOGUE_STEPS = 6,
    PROLOGUE_STEPS = 64,
    FRAME_SIZE_LIMIT = 1 << 20,
    ARGUMENTS_SIZE_LIMIT = 2048, /* A method has at most 255 words of arguments. */
    STUB_FRAME_SIZE_LIMIT = 8192,
    STACK_ALIGNMENT = 16,
};

static bool read_slot(struct walk *walk, uint64_t frame_pointer, uint64_t slot, uint64_t *word)
{
    return walk_read(walk, frame_pointer - slot * STACK_WORD, word);
}

static uint64_t address_of(const struct stack_frame *frame)
{
    return frame->registers.values[PROGRAM_COUNTER];
}

static bool has_interpreted_frame(const struct walk *walk, const struct stack_frame *frame)
{
    uint64_t height = walk_frame_pointer(walk, frame) - walk_stack_pointer(walk, frame);
    return height >= (uint64_t)FIRST_SLOT_OF_BYTECODE * STACK_WORD && height < FRAME_SIZE_LIMIT;
}

static struct frame_shape searched_shape(const struct walk *walk, const struct stack_frame *frame)
{
    return walk->space->shape_at(walk->space->context, address_of(frame));
}

/* C1 pushes the arguments of a few stubs, and pops them at once when they return. */
static struct frame_shape shape_at_call(const struct walk *walk, const struct stack_frame *frame,
                                        const struct frame_layout *layout)
{
    struct shape_search search = {
        .convention = walk->space->convention, .reader = walk_code(walk), .step_limit = POPPING_STEPS};
    bool is_deoptimised = layout->stubs_at && address_of(frame) >= layout->stubs_at;
    return !is_deoptimised && frame_shape_find(&search, address_of(frame)).moves_stack
               ? searched_shape(walk, frame)
               : frame_shape_of_size(layout->frame_size);
}

/* Stacks are full of old return addresses, so a guess counts only if the frame that it leads to has a caller too. */
static bool is_likely_caller(struct walk *walk, const struct stack_frame *caller)
{
    if (!walk_may_return_to(walk, address_of(caller)))
        return false;
    struct frame_layout layout = walk_layout(walk, address_of(caller));
    struct stack_frame next;
    if (layout_is_interpreter(layout.kind) || layout.kind == LAYOUT_CALL_STUB)
        return has_interpreted_frame(walk, caller) && walk_step_by_pointer(walk, caller, &next) &&
               walk_may_return_to(walk, address_of(&next));
    if (layout.kind != LAYOUT_JAVA_METHOD || !layout.frame_size)
        return true;
    return walk_stack_pointer(walk, caller) % STACK_ALIGNMENT == 0 &&
           walk_step_by_shape(walk, caller, shape_at_call(walk, caller, &layout), &next) &&
           walk_may_return_to(walk, address_of(&next));
}

static bool try_shape(struct walk *walk, const struct stack_frame *frame, struct frame_shape shape,
                      struct stack_frame *caller)
{
    return walk_step_by_shape(walk, frame, shape, caller) && is_likely_caller(walk, caller);
}

static bool try_passing(struct walk *walk, const struct stack_frame *frame, uint64_t return_address,
                        struct stack_frame *caller)
{
    const struct call_convention *convention = walk->space->convention;
    struct bytes holders = convention->passing_stack_pointers;
    uint64_t top = walk_stack_pointer(walk, frame), pointer = walk_frame_pointer(walk, frame);
    if (!walk_may_return_to(walk, walk_strip_signature(walk, return_address)))
        return false;
    for (size_t i = 0; i < holders.size + 2; i++) {
        bool is_held = i < holders.size;
        if (is_held && !registers_know(&frame->registers, holders.data[i]))
            continue;
        uint64_t outer = is_held ? frame->registers.values[holders.data[i]] : top + (i - holders.size) * STACK_WORD;
        walk_make_caller(walk, return_address, outer, pointer, caller);
        if (outer - top < FRAME_SIZE_LIMIT && is_likely_caller(walk, caller))
            return true;
    }
    return false;
}

/* Between two frames, the return address and the caller's stack pointer pass through registers. */
static bool step_between_frames(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    const struct call_convention *convention = walk->space->convention;
    struct bytes holders = convention->passing_return_addresses;
    uint64_t on_top;
    if (!convention->has_link_register && walk_read(walk, walk_stack_pointer(walk, frame), &on_top) &&
        try_passing(walk, frame, on_top, caller))
        return true;
    for (size_t i = 0; i < holders.size; i++)
        if (registers_know(&frame->registers, holders.data[i]) &&
            try_passing(walk, frame, frame->registers.values[holders.data[i]], caller))
            return true;
    return false;
}

static struct bytecode_range bytecodes_of(const struct walk *walk, uint64_t method)
{
    return walk->space->bytecodes_of(walk->space->context, method);
}

/* The frame's own copy of the address is brought up to date only before a call. */
static uint64_t find_bytecode(struct walk *walk, const struct stack_frame *frame)
{
    uint64_t pointer = walk_frame_pointer(walk, frame), word;
    unsigned holder = walk->space->convention->bytecode_pointer;
    if (!read_slot(walk, pointer, SLOT_METHOD, &word))
        return 0;
    struct bytecode_range bytecodes = bytecodes_of(walk, word);
    if (!bytecodes.size)
        return bytecodes.start;
    if (registers_know(&frame->registers, holder) && frame->registers.values[holder] - bytecodes.start < bytecodes.size)
        return frame->registers.values[holder];
    for (uint64_t slot = FIRST_SLOT_OF_BYTECODE; slot <= LAST_SLOT_OF_BYTECODE; slot++)
        if (pointer - slot * STACK_WORD >= walk_stack_pointer(walk, frame) && read_slot(walk, pointer, slot, &word) &&
            word - bytecodes.start < bytecodes.size)
            return word;
    return 0;
}

static uint64_t find_entered_method(const struct walk *walk, const struct stack_frame *frame)
{
    unsigned holder = walk->space->convention->entered_method;
    return registers_know(&frame->registers, holder) ? bytecodes_of(walk, frame->registers.values[holder]).start : 0;
}

/* An interpreted frame takes up more of its caller's stack, and so it keeps where that ended. */
static bool step_from_interpreted_frame(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    uint64_t pointer = walk_frame_pointer(walk, frame), outer;
    if (!walk_step_by_pointer(walk, frame, caller) || !read_slot(walk, pointer, SLOT_CALLERS_STACK, &outer))
        return false;
    if (outer - pointer < FRAME_SIZE_LIMIT)
        registers_set(&caller->registers, walk->space->convention->stack_pointer, outer);
    return true;
}

/* While a method is entered or left, the frame pointer may be that of any interpreted caller, however far out. */
static bool owns_frame(struct walk *walk, const struct stack_frame *frame, uint64_t bytecode)
{
    uint64_t call;
    return bytecode && read_slot(walk, walk_frame_pointer(walk, frame), SLOT_CALL_IN_PROGRESS, &call) && !call;
}

/* The method has set its frame pointer, and is still filling in the frame. */
static bool step_from_partial_frame(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    uint64_t height = walk_frame_pointer(walk, frame) - walk_stack_pointer(walk, frame);
    if (height > (uint64_t)(LAST_SLOT_OF_BYTECODE + 1) * STACK_WORD)
        return false;
    /* The frame of a caller is as small if it has few values, but that is in the middle of a call. */
    uint64_t call = 0;
    if (height >= (uint64_t)SLOT_CALL_IN_PROGRESS * STACK_WORD &&
        read_slot(walk, walk_frame_pointer(walk, frame), SLOT_CALL_IN_PROGRESS, &call) && call)
        return false;
    if (height && step_from_interpreted_frame(walk, frame, caller) && is_likely_caller(walk, caller))
        return true;
    struct stack_frame passing = *frame;
    uint64_t return_address, outer_pointer;
    if (!walk_read(walk, walk_frame_pointer(walk, frame), &outer_pointer) ||
        !walk_read(walk, walk_frame_pointer(walk, frame) + STACK_WORD, &return_address))
        return false;
    registers_set(&passing.registers, walk->space->convention->frame_pointer, outer_pointer);
    return try_passing(walk, &passing, return_address, caller);
}

/* x86-64 pushes the caller's frame pointer, and sets its own with the next instruction. */
static bool step_from_pushed_pointer(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    uint64_t top = walk_stack_pointer(walk, frame), word;
    return walk_read(walk, top, &word) && word == walk_frame_pointer(walk, frame) &&
           walk_read(walk, top + STACK_WORD, &word) && try_passing(walk, frame, word, caller);
}

static bool step_from_interpreter(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                                  struct stack_frame *caller, uint64_t *bytecode)
{
    enum layout_kind kind = layout->kind;
    bool has_frame = has_interpreted_frame(walk, frame), enters = kind == LAYOUT_INTERPRETER_ENTRY;
    uint64_t own = has_frame ? find_bytecode(walk, frame) : 0;
    if (frame->is_interrupted && (enters || kind == LAYOUT_INTERPRETER_EXIT) &&
        !(has_frame && owns_frame(walk, frame, own))) {
        *bytecode = enters ? find_entered_method(walk, frame) : 0;
        if (step_from_partial_frame(walk, frame, caller) || step_from_pushed_pointer(walk, frame, caller) ||
            step_between_frames(walk, frame, caller))
            return true;
        /* If the JVM's methods cannot be read, its own frame is not recognised above. */
        uint64_t call = 1;
        if (own || !has_frame || !read_slot(walk, walk_frame_pointer(walk, frame), SLOT_CALL_IN_PROGRESS, &call) ||
            call)
            return false;
    }
    *bytecode = own - (own && layout->counts_ahead && !frame->is_interrupted);
    return has_frame && step_from_interpreted_frame(walk, frame, caller);
}

/* A full search for the return is slow, so a look at the next few instructions tells whether it is needed. */
static bool step_from_interrupted_method(struct walk *walk, const struct stack_frame *frame,
                                         const struct frame_layout *layout, struct stack_frame *caller)
{
    struct shape_search search = {
        .convention = walk->space->convention, .reader = walk_code(walk), .step_limit = EPILOGUE_STEPS};
    bool is_in_prologue = address_of(frame) < layout->complete_at;
    if (is_in_prologue) {
        search.step_limit = PROLOGUE_STEPS;
        search.complete_at = layout->complete_at;
        search.complete_size = layout->frame_size;
    }
    struct frame_shape near = frame_shape_find(&search, address_of(frame)),
                       complete = frame_shape_of_size(layout->frame_size);
    if (near.kind == SHAPE_BY_OFFSET && try_shape(walk, frame, near, caller))
        return true;
    if (!is_in_prologue && !near.moves_stack && try_shape(walk, frame, complete, caller))
        return true;
    return try_shape(walk, frame, searched_shape(walk, frame), caller) ||
           (!is_in_prologue && try_shape(walk, frame, complete, caller)) || step_between_frames(walk, frame, caller);
}

static bool step_from_method(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                             struct stack_frame *caller)
{
    if (frame->is_interrupted)
        return step_from_interrupted_method(walk, frame, layout, caller);
    /* A barrier's slow path pushes registers before it calls native code. */
    if (frame->called_by_table && try_shape(walk, frame, searched_shape(walk, frame), caller))
        return true;
    struct frame_shape shape =
        frame->has_called_stub ? shape_at_call(walk, frame, layout) : frame_shape_of_size(layout->frame_size);
    return layout->frame_size && walk_step_by_shape(walk, frame, shape, caller);
}

/* On x86-64, the barrier at a method's entry pushes a word of all ones before it makes its frame. */
static bool step_from_entry_barrier(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    uint64_t pointer = walk_frame_pointer(walk, frame), word;
    int32_t height = (int32_t)(pointer - walk_stack_pointer(walk, frame));
    const struct frame_shape shape = {.kind = SHAPE_BY_OFFSET,
                                      .size = height + 3 * STACK_WORD,
                                      .return_offset = height + 2 * STACK_WORD,
                                      .pointer_offset = height};
    return walk_read(walk, pointer + STACK_WORD, &word) && word == UINT64_MAX && try_shape(walk, frame, shape, caller);
}

static bool step_from_stub(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                           struct stack_frame *caller)
{
    struct frame_shape complete = frame_shape_of_size(layout->frame_size);
    if (layout->interrupts_caller && !frame->is_interrupted && walk_step_by_shape(walk, frame, complete, caller)) {
        caller->is_interrupted = !walk_may_return_to(walk, address_of(caller));
        return true;
    }
    bool has_size = layout->frame_size,
         is_near = walk_frame_pointer(walk, frame) - walk_stack_pointer(walk, frame) < STUB_FRAME_SIZE_LIMIT;
    if ((has_size && !frame->is_interrupted && try_shape(walk, frame, complete, caller)) ||
        try_shape(walk, frame, searched_shape(walk, frame), caller) ||
        (frame->is_interrupted && step_between_frames(walk, frame, caller)) ||
        (has_size && try_shape(walk, frame, complete, caller)))
        return true;
    /* The frame pointer must be the stub's own, and not that of an interpreted caller. */
    if (!is_near || (has_interpreted_frame(walk, frame) && find_bytecode(walk, frame)))
        return false;
    return try_shape(walk, frame, (struct frame_shape){.kind = SHAPE_BY_POINTER}, caller) ||
           step_from_entry_barrier(walk, frame, caller);
}

/* The carrier's frames begin above the arguments of the last mounted frame, with a frame of the JVM's own. */
static bool step_to_carrier(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                            struct stack_frame *caller)
{
    uint64_t top = walk_stack_pointer(walk, frame) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    struct stack_frame entry;
    for (uint64_t skipped = 0; layout->frame_size && skipped < ARGUMENTS_SIZE_LIMIT; skipped += STACK_ALIGNMENT) {
        walk_make_caller(walk, address_of(frame), top + skipped, 0, &entry);
        if (try_shape(walk, &entry, frame_shape_of_size(layout->frame_size), caller))
            return true;
    }
    return false;
}

bool hotspot_step(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                  struct stack_frame *caller, uint64_t *bytecode)
{
    if (layout_is_interpreter(layout->kind))
        return step_from_interpreter(walk, frame, layout, caller, bytecode);
    if (layout->kind == LAYOUT_JAVA_METHOD)
        return step_from_method(walk, frame, layout, caller);
    if (layout->kind == LAYOUT_RETURN_BARRIER && !frame->called_by_table && address_of(frame) == layout->start)
        return step_to_carrier(walk, frame, layout, caller);
    if (layout->kind == LAYOUT_CALL_STUB && !frame->is_interrupted)
        return walk_step_by_pointer(walk, frame, caller);
    if (layout->kind == LAYOUT_ADAPTER && frame->is_interrupted && step_between_frames(walk, frame, caller))
        return true;
    /* Such a stub leaves the frames half changed, and what looks like a return address may be an old one. */
    if ((layout->rebuilds_frames && frame->is_interrupted) || !step_from_stub(walk, frame, layout, caller))
        return false;
    caller->has_called_stub = true;
    return true;
}

uint64_t hotspot_original_address(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout)
{
    uint64_t original;
    bool is_deoptimised = layout->stubs_at && !frame->is_interrupted && address_of(frame) >= layout->stubs_at &&
                          layout->original_address_offset < layout->frame_size &&
                          walk_read(walk, walk_stack_pointer(walk, frame) + layout->original_address_offset, &original);
    return is_deoptimised && original > layout->start && original <= layout->stubs_at ? original : address_of(frame);
}
