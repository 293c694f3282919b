#include "capture/stack_walker.h"

#include "base/clock.h"
#include "capture/generated/hotspot_frames.h"
#include "capture/process/process_space.h"

#define SCAN_INTERVAL (200 * MILLISECOND)

enum { DEEP_THREAD_LIMIT = 4096, CALLS_BEFORE_INTERRUPT = 4 };

static bool describe_code(const struct stack_walker *walker, uint32_t pid, uint64_t until)
{
    return walker->describer.describe && walker->describer.describe(walker->describer.context, pid, until);
}

static void add_mapping(void *capture, const struct mapping_event *mapping)
{
    capture_mapping(capture, mapping);
}

static struct process_space space_for(const struct stack_walker *walker, const struct sample *sample)
{
    describe_code(walker, sample->pid, sample->time);
    return (struct process_space){.process = capture_process_code(walker->capture, sample->pid),
                                  .convention = walker->convention,
                                  .time = sample->time,
                                  .add_mapping = add_mapping,
                                  .context = walker->capture};
}

/* The timer sampler tells only of the mappings that its samples fall in, and perf's records can be lost. */
static bool find_mappings(const struct stack_walker *walker, struct process_code *process, uint64_t time)
{
    if (process->map->is_past || (process->scanned_at && time < process->scanned_at + SCAN_INTERVAL))
        return false;
    bool is_found = capture_find_mappings(walker->capture, process->pid, time - 1);
    process->scanned_at = is_found ? 0 : time;
    return is_found;
}

static void walk_with_latest_code(struct stack_walker *walker, const struct snapshot *snapshot)
{
    struct process_space process = space_for(walker, &snapshot->sample);
    struct address_space space = process_space_open(&process);
    unwind(&space, snapshot, &walker->stack);
    /* A look is ahead of the sampler, whose older word of a mapping would then come after what a search found. */
    bool may_search = !snapshot->is_held || !walker->is_told_of_mappings;
    /* Without a table, a caller in no known code is taken for a bad guess. */
    bool may_lack_mapping =
        walker->stack.end == STACK_END_NO_CODE ||
        (walker->stack.end == STACK_END_NO_RULE && process.has_met_unknown && !walker->is_told_of_mappings);
    /* A JVM describes its code a little after that has begun to run. */
    if ((process.has_met_undescribed && describe_code(walker, snapshot->sample.pid, TIME_NEVER)) ||
        (may_lack_mapping && may_search && find_mappings(walker, process.process, process.time)))
        unwind(&space, snapshot, &walker->stack);
}

static void forget_threads(struct stack_walker *walker)
{
    struct outer_frames *outer;
    for (size_t at = 0; (outer = map_next_pointer(&walker->outer_frames_by_thread, &at));) {
        outer_frames_free(outer);
        free(outer);
    }
    map_free(&walker->outer_frames_by_thread);
}

static void judge_outer_frames(struct stack_walker *walker, const struct sample *sample)
{
    if (walker->outer_frames_by_thread.count > DEEP_THREAD_LIMIT)
        forget_threads(walker);
    struct outer_frames *outer = map_get_pointer(&walker->outer_frames_by_thread, sample->tid, 0);
    if (!outer)
        map_set_pointer(&walker->outer_frames_by_thread, sample->tid, 0, outer = memory_zeroed(1, sizeof *outer));
    outer_frames_judge(outer, sample->time, clock_now(), &walker->stack);
    if (outer_frames_need_haste(outer))
        walker->needed_haste_at = sample->time;
}

static bool agrees_with_kernel(const struct unwound_stack *stack, const struct sample *sample)
{
    if (stack->callers.count < stack->certain_count + stack->count_of_kernels)
        return false;
    for (uint32_t i = 0; i < stack->count_of_kernels; i++)
        if (stack->callers.items[stack->certain_count + i].address != sample->callers[stack->first_of_kernels + i])
            return false;
    return true;
}

/*
 * The kernel's callers are from the moment of the sample, and so count for more than a later reading. They end at the
 * first code without a frame pointer, so only its name can tell whether that starts the thread.
 */
static void fall_back_on_kernels_callers(struct unwound_stack *stack, const struct sample *sample)
{
    if (agrees_with_kernel(stack, sample))
        return;
    stack->callers.count = stack->certain_count;
    for (uint32_t i = 0; i < stack->count_of_kernels; i++)
        vector_push(&stack->callers, {.address = sample->callers[stack->first_of_kernels + i]});
    stack->end = STACK_END_UNKNOWN;
}

/* Returns what all addresses of one function or compilation have in common, or 0. */
static uint64_t code_identity(struct process_space *process, uint64_t address)
{
    struct address_space space = process_space_open(process);
    enum layout_kind kind = space.layout_at(space.context, address).kind;
    if (kind == LAYOUT_NATIVE)
        return space.function_at(space.context, address);
    return kind == LAYOUT_INTERPRETER ? kind : (uintptr_t)jit_code_find(&process->process->jit, address);
}

/*
 * Between a precise sample and its interrupt, the thread may have made calls, whose frames are dropped. If the sampled
 * function has returned instead, nothing tells who had called it.
 */
static void go_back_to_sample(struct stack_walker *walker, const struct snapshot *snapshot)
{
    struct unwound_stack *stack = &walker->stack;
    struct process_space process = space_for(walker, &snapshot->sample);
    uint64_t sampled = code_identity(&process, snapshot->sample.address);
    if (sampled && sampled == code_identity(&process, snapshot->registers.values[PROGRAM_COUNTER]))
        return;
    size_t own = 0, limit = sampled ? MIN(stack->callers.count, CALLS_BEFORE_INTERRUPT) : 0;
    while (own < limit && code_identity(&process, stack->callers.items[own].address - 1) != sampled)
        own++;
    stack->bytecode = 0;
    stack->end = own < limit ? stack->end : STACK_END_CHANGED;
    stack->callers.count = own < limit ? stack->callers.count - own - 1 : 0;
    if (stack->callers.count)
        memmove(stack->callers.items, stack->callers.items + own + 1,
                stack->callers.count * sizeof *stack->callers.items);
}

void stack_walker_walk(struct stack_walker *walker, struct snapshot *snapshot)
{
    struct sample *sample = &snapshot->sample;
    const struct unwound_stack *stack = &walker->stack;
    bool is_in_kernel = sample->mode != MODE_USER;
    /* 32-bit code comes without registers, and keeps the callers that the kernel found by frame pointers. */
    if (!registers_know(&snapshot->registers, walker->convention->stack_pointer) &&
        sample->caller_count > sample->kernel_caller_count)
        return;
    walk_with_latest_code(walker, snapshot);
    bool is_past = capture_process_code(walker->capture, sample->pid)->map->is_past;
    if (!snapshot->is_held && !is_past && (stack->has_read_later || stack->end == STACK_END_UNREADABLE))
        judge_outer_frames(walker, sample);
    fall_back_on_kernels_callers(&walker->stack, sample);
    if (snapshot->is_after_sample)
        go_back_to_sample(walker, snapshot);
    walker->callers.items = vector_grown(walker->callers.items, &walker->callers.capacity, 1, sizeof(uint64_t));
    walker->callers.count = 0;
    for (uint32_t i = 0; i < sample->kernel_caller_count; i++)
        vector_push(&walker->callers, sample->callers[i]);
    if (is_in_kernel && stack->end != STACK_END_NO_USER_STACK)
        vector_push(&walker->callers, stack->bytecode ? stack->bytecode : snapshot->registers.values[PROGRAM_COUNTER]);
    vector_each (caller, &stack->callers)
        vector_push(&walker->callers, caller->address);
    sample->bytecode = is_in_kernel ? 0 : stack->bytecode;
    sample->callers = walker->callers.items;
    sample->caller_count = (uint32_t)walker->callers.count;
    sample->stack_end = (uint8_t)stack->end;
}

bool stack_walker_found_monitor(const struct stack_walker *walker, uint32_t pid)
{
    struct jit_blob *blob =
        jit_code_find(&capture_process_code(walker->capture, pid)->jit, walker->stack.innermost_java);
    return blob && hotspot_code_enters_monitor(jit_blob_facts(blob).code);
}

void stack_walker_find_bytecode(struct stack_walker *walker, struct snapshot *snapshot)
{
    struct sample *sample = &snapshot->sample;
    if (sample->mode != MODE_USER || !snapshot->stack.size)
        return;
    struct process_space process = space_for(walker, sample);
    if (!process.process->java.writer || !jit_code_find(&process.process->jit, sample->address))
        return;
    struct address_space space = process_space_open(&process);
    sample->bytecode = unwind_bytecode(&space, snapshot);
    if (!sample->bytecode)
        return;
    walker->read_method_at = sample->time;
    if (!process.process->has_interpreted)
        walker->newest_jvm_read_at = sample->time;
    process.process->has_interpreted = true;
}

void stack_walker_forget(struct stack_walker *walker, uint32_t tid)
{
    AUTO_FREE struct outer_frames *outer = map_get_pointer(&walker->outer_frames_by_thread, tid, 0);
    if (outer)
        outer_frames_free(outer);
    map_set(&walker->outer_frames_by_thread, tid, 0, 0);
}

void stack_walker_free(struct stack_walker *walker)
{
    forget_threads(walker);
    unwound_stack_free(&walker->stack);
    vector_free(&walker->callers);
}
