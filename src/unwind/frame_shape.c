#include "unwind/frame_shape.h"

enum { FORK_LIMIT = 128, VISITED_SLOTS = 512, FRAME_SIZE_LIMIT = 1 << 20 };

enum holding { HOLDS_SAMPLED_VALUE, HOLDS_STACK_ADDRESS, HOLDS_STACK_WORD, HOLDS_OTHER };

/* What a path knows of one of the frame's registers. */
struct tracked_register {
    enum holding holding;
    int64_t offset;       /* This is the address that it holds, or that it was loaded from. */
    bool is_saved;        /* The path has put the sampled value on the stack. */
    int64_t saved_offset; /* It has put it here. */
};

/* One path through the code. Its `top` and its offsets are relative to the stack pointer at the start. */
struct path {
    uint64_t address;
    int64_t top;
    struct tracked_register registers[FRAME_REGISTER_COUNT];
    bool top_is_lost, follows_call;
};

struct progress {
    const struct shape_search *search;
    struct path forks[FORK_LIMIT];
    size_t fork_count, steps;
    uint32_t
        visited[VISITED_SLOTS]; /* These are the low bits of jumps' addresses. One that is lost costs only steps. */
    struct frame_shape shape;
};

static void load(struct path *path, struct tracked_register *subject, int64_t offset)
{
    subject->holding = subject->is_saved && offset == subject->saved_offset ? HOLDS_SAMPLED_VALUE : HOLDS_STACK_WORD;
    subject->holding = path->top_is_lost ? HOLDS_OTHER : subject->holding;
    subject->offset = offset;
}

/* Returns false if the effect takes the stack pointer from the sampled frame pointer, which settles the search. */
static bool apply(struct path *path, struct stack_effect effect)
{
    struct tracked_register *subject = &path->registers[effect.subject];
    int64_t offset = path->top + effect.amount;
    switch (effect.action) {
    case STACK_MOVES:
        path->top = offset;
        break;
    case STACK_FROM_POINTER:
        path->top_is_lost = subject->holding != HOLDS_STACK_ADDRESS;
        path->top = subject->offset + effect.amount;
        return subject->holding != HOLDS_SAMPLED_VALUE;
    case STACK_IS_LOST:
        path->top_is_lost = true;
        break;
    case REGISTER_IS_STORED:
        if (subject->holding == HOLDS_SAMPLED_VALUE && !path->top_is_lost && !subject->is_saved)
            *subject = (struct tracked_register){.is_saved = true, .saved_offset = offset};
        break;
    case REGISTER_IS_LOADED:
        load(path, subject, offset);
        break;
    case REGISTER_POINTS_HERE:
    case REGISTER_IS_LOST:
        subject->holding = effect.action == REGISTER_IS_LOST || path->top_is_lost ? HOLDS_OTHER : HOLDS_STACK_ADDRESS;
        subject->offset = offset;
        break;
    }
    return true;
}

static bool locate(const struct path *path, enum frame_register which, int32_t *offset)
{
    const struct tracked_register *subject = &path->registers[which];
    bool is_on_stack = subject->holding == HOLDS_STACK_WORD && subject->offset >= 0 && subject->offset < path->top;
    *offset = is_on_stack ? (int32_t)subject->offset : IN_ITS_REGISTER;
    return is_on_stack || subject->holding == HOLDS_SAMPLED_VALUE;
}

static void take_return(struct progress *progress, const struct path *path, enum shape_kind kind)
{
    struct frame_shape shape = {.kind = kind, .moves_stack = progress->shape.moves_stack};
    bool has_link = progress->search->convention->has_link_register;
    if (path->top_is_lost || path->top < 0 || path->top > FRAME_SIZE_LIMIT ||
        !locate(path, FRAME_POINTER, &shape.pointer_offset) ||
        (has_link && !locate(path, LINK_REGISTER, &shape.return_offset)))
        return;
    shape.return_offset = has_link ? shape.return_offset : (int32_t)path->top;
    shape.size = (int32_t)path->top + (has_link ? 0 : STACK_WORD);
    progress->shape = shape;
}

/* Does to the path what the epilogue of a complete frame would do. */
static void take_complete_frame(struct progress *progress, struct path path)
{
    path.top += progress->search->complete_size;
    load(&path, &path.registers[FRAME_POINTER], path.top - STACK_WORD - STACK_WORD);
    load(&path, &path.registers[LINK_REGISTER], path.top - STACK_WORD);
    path.top -= progress->search->convention->has_link_register ? 0 : STACK_WORD;
    take_return(progress, &path, SHAPE_BY_OFFSET);
}

static bool is_first_visit(struct progress *progress, uint64_t address)
{
    uint32_t *slot = &progress->visited[address % VISITED_SLOTS], before = *slot;
    *slot = (uint32_t)address;
    return before != *slot;
}

static bool execute(struct progress *progress, struct path *path, const struct stack_effects *effects)
{
    for (size_t i = 0; i < effects->count; i++) {
        progress->shape.moves_stack |= effects->all[i].action <= STACK_IS_LOST;
        if (!apply(path, effects->all[i])) {
            progress->shape.kind = SHAPE_BY_POINTER;
            return false;
        }
    }
    return true;
}

static void follow(struct progress *progress, struct path path)
{
    const struct shape_search *search = progress->search;
    while (progress->steps++ < search->step_limit && path.address != search->complete_at) {
        struct bytes code = search->reader.at(search->reader.context, path.address);
        if (!code.size)
            return;
        struct stack_effects effects = search->convention->stack_effects(code, path.address);
        const struct instruction *instruction = &effects.instruction;
        bool is_jump = instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH;
        if ((path.follows_call && effects.may_start_function) || (is_jump && !is_first_visit(progress, path.address)) ||
            instruction->flow == FLOW_STOP || instruction->flow == FLOW_DATA || !execute(progress, &path, &effects))
            return;
        if (instruction->flow == FLOW_RETURN || (is_jump && !instruction->has_target)) {
            if (!is_jump || !path.top)
                take_return(progress, &path, is_jump ? SHAPE_STUB : SHAPE_BY_OFFSET);
            return;
        }
        path.follows_call = instruction->flow == FLOW_CALL;
        if (instruction->flow == FLOW_BRANCH && progress->fork_count < FORK_LIMIT) {
            progress->forks[progress->fork_count] = path;
            progress->forks[progress->fork_count++].address = instruction->target;
        }
        path.address = instruction->flow == FLOW_JUMP ? instruction->target : path.address + instruction->length;
    }
    if (search->complete_at && path.address == search->complete_at)
        take_complete_frame(progress, path);
}

struct frame_shape frame_shape_find(const struct shape_search *search, uint64_t address)
{
    /* The forks are many and seldom used, so they are not cleared. */
    struct progress progress;
    progress.search = search;
    progress.forks[0] = (struct path){.address = address};
    progress.fork_count = 1;
    progress.steps = 0;
    progress.shape = (struct frame_shape){.kind = SHAPE_UNKNOWN};
    memset(progress.visited, 0, sizeof progress.visited);
    while (progress.fork_count && (progress.shape.kind == SHAPE_UNKNOWN || progress.shape.kind == SHAPE_STUB))
        follow(&progress, progress.forks[--progress.fork_count]);
    return progress.shape;
}

struct frame_shape frame_shape_of_size(uint32_t size)
{
    return (struct frame_shape){.kind = SHAPE_BY_OFFSET,
                                .size = (int32_t)size,
                                .return_offset = (int32_t)size - STACK_WORD,
                                .pointer_offset = (int32_t)size - 2 * STACK_WORD};
}

int64_t frame_shape_pointer_height(const struct shape_search *search, uint64_t function_start)
{
    struct path path = {.address = function_start};
    const struct tracked_register *pointer = &path.registers[FRAME_POINTER];
    int64_t height = -1;
    for (uint32_t step = 0; step < search->step_limit && !path.top_is_lost; step++) {
        struct bytes code = search->reader.at(search->reader.context, path.address);
        if (!code.size)
            break;
        struct stack_effects effects = search->convention->stack_effects(code, path.address);
        if (!flow_falls_through(effects.instruction.flow))
            break;
        for (size_t i = 0; i < effects.count; i++)
            apply(&path, effects.all[i]);
        if (pointer->holding == HOLDS_STACK_ADDRESS && pointer->offset - path.top > height)
            height = pointer->offset - path.top;
        path.address += effects.instruction.length;
    }
    return height;
}
