#include "unwind/walk.h"

enum { PAGE = 4096, LARGEST_COPY = 64 << 10, FRAME_SIZE_LIMIT = 16 << 20 };

/* The stack may end within the window, and then its last page has to do. */
static bool move_window(struct walk *walk, uint64_t address)
{
    const struct address_space *space = walk->space;
    walk->window_start = address / PAGE * PAGE;
    walk->window_size = LATER_WINDOW_SIZE;
    if (space->read && space->read(space->context, walk->window_start, walk->window, LATER_WINDOW_SIZE))
        return true;
    walk->window_size = space->read && space->read(space->context, walk->window_start, walk->window, PAGE) ? PAGE : 0;
    return walk->window_size;
}

/*
 * The kernel's copy ends at a page that was never touched, as in a large buffer. Reading such a page maps the shared
 * page of zeros there, which costs the program no memory, and so the next samples get past it.
 */
static void read_gap(struct walk *walk, uint64_t top, uint64_t address)
{
    uint64_t end_of_copy = top + walk->snapshot->stack.size;
    if (!walk->snapshot->stack.size || end_of_copy % PAGE || address - top > LARGEST_COPY || !walk->space->read)
        return;
    for (uint64_t page = end_of_copy; page + PAGE <= address; page += PAGE)
        walk->space->read(walk->space->context, page, walk->window, 1);
}

bool walk_read(struct walk *walk, uint64_t address, uint64_t *word)
{
    struct bytes stack = walk->snapshot->stack;
    uint64_t top = walk->snapshot->registers.values[walk->space->convention->stack_pointer], offset = address - top;
    if (offset < stack.size && stack.size - offset >= sizeof *word) {
        memcpy(word, stack.data + offset, sizeof *word);
        return true;
    }
    if (address % sizeof *word || address < PAGE)
        return false;
    if (!walk->window_size)
        read_gap(walk, top, address);
    if (address - walk->window_start >= walk->window_size && !move_window(walk, address)) {
        walk->has_failed_to_read = true;
        walk->has_run_out |= offset - stack.size < PAGE;
        return false;
    }
    walk->has_read_later = true;
    memcpy(word, walk->window + (address - walk->window_start), sizeof *word);
    return true;
}

/* macOS has one bit less of address than Linux, and gives that to the signature too. */
uint64_t walk_strip_signature(const struct walk *walk, uint64_t return_address)
{
    uint64_t mask = walk->space->convention->address_mask, address = return_address & mask;
    bool may_be_shorter = address != return_address && address > mask >> 1;
    return may_be_shorter && walk_layout(walk, address - 1).kind == LAYOUT_NO_CODE ? address & mask >> 1 : address;
}

void walk_make_caller(const struct walk *walk, uint64_t return_address, uint64_t stack_pointer, uint64_t frame_pointer,
                      struct stack_frame *caller)
{
    const struct call_convention *convention = walk->space->convention;
    caller->registers.known = 0;
    caller->is_interrupted = caller->has_called_stub = caller->called_by_table = false;
    registers_set(&caller->registers, PROGRAM_COUNTER, walk_strip_signature(walk, return_address));
    registers_set(&caller->registers, convention->stack_pointer, stack_pointer);
    if (frame_pointer)
        registers_set(&caller->registers, convention->frame_pointer, frame_pointer);
}

bool walk_step_by_pointer(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller)
{
    uint64_t pointer = walk_frame_pointer(walk, frame), return_address, outer_pointer;
    if (pointer - walk_stack_pointer(walk, frame) > FRAME_SIZE_LIMIT || !walk_read(walk, pointer, &outer_pointer) ||
        !walk_read(walk, pointer + STACK_WORD, &return_address))
        return false;
    walk_make_caller(walk, return_address, pointer + STACK_WORD + STACK_WORD, outer_pointer, caller);
    return true;
}

bool walk_step_by_shape(struct walk *walk, const struct stack_frame *frame, struct frame_shape shape,
                        struct stack_frame *caller)
{
    if (shape.kind == SHAPE_UNKNOWN || shape.kind == SHAPE_BY_POINTER)
        return shape.kind == SHAPE_BY_POINTER && walk_step_by_pointer(walk, frame, caller);
    unsigned link = walk->space->convention->return_column;
    uint64_t top = walk_stack_pointer(walk, frame), pointer = walk_frame_pointer(walk, frame), return_address;
    if (shape.return_offset == IN_ITS_REGISTER && registers_know(&frame->registers, link))
        return_address = frame->registers.values[link];
    else if (shape.return_offset < 0 || !walk_read(walk, top + (uint64_t)shape.return_offset, &return_address))
        return false;
    if (shape.pointer_offset >= 0 && !walk_read(walk, top + (uint64_t)shape.pointer_offset, &pointer))
        return false;
    walk_make_caller(walk, return_address, top + (uint64_t)shape.size, pointer, caller);
    return true;
}

bool walk_is_signal_return(const struct walk *walk, uint64_t address)
{
    const struct call_convention *convention = walk->space->convention;
    struct bytes code = walk->space->code_at(walk->space->context, address);
    for (size_t i = 0; i < COUNT_OF(convention->signal_returns); i++) {
        struct bytes known = convention->signal_returns[i];
        if (known.size && code.size >= known.size && memcmp(code.data, known.data, known.size) == 0)
            return true;
    }
    return false;
}

bool walk_may_return_to(const struct walk *walk, uint64_t address)
{
    struct frame_layout layout = walk_layout(walk, address);
    if (layout.kind == LAYOUT_INTERPRETER_RETURN || layout.kind == LAYOUT_RETURN_BARRIER ||
        (layout.stubs_at && address >= layout.stubs_at))
        return true;
    if (layout.kind == LAYOUT_NO_CODE && walk_layout(walk, address - 1).kind == LAYOUT_NO_CODE)
        return false;
    /* An import has no bytes of generated code. */
    if (layout.kind == LAYOUT_GENERATED && !walk->space->code_at(walk->space->context, address).size)
        return true;
    return walk->space->convention->call_before(walk_code(walk), address).flow == FLOW_CALL ||
           walk_is_signal_return(walk, address);
}
