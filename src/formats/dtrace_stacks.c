#include "formats/dtrace_stacks.h"

#include "base/memory.h"

enum { UNFINISHED_LIMIT = 4096, BLOCK_SIZE = DTRACE_BLOCK_WORDS * STACK_WORD };

static struct dtrace_stack *take_unfinished(struct dtrace_stacks *stacks, uint32_t tid)
{
    struct dtrace_stack *stack = map_get_pointer(&stacks->unfinished, tid, 0);
    map_set(&stacks->unfinished, tid, 0, 0);
    return stack;
}

static void begin(struct dtrace_stacks *stacks, const struct dtrace_line *line)
{
    const struct call_convention *convention = stacks->convention;
    free(take_unfinished(stacks, line->tid));
    if (line->word_count != convention->signal_registers.size)
        return;
    if (stacks->unfinished.count > UNFINISHED_LIMIT)
        dtrace_stacks_free(stacks);
    struct dtrace_stack *stack = memory_zeroed(1, sizeof *stack);
    for (size_t i = 0; i < line->word_count; i++)
        registers_set(&stack->registers, convention->signal_registers.data[i], line->words[i]);
    stack->time = line->time;
    stack->start = stack->registers.values[convention->stack_pointer] / BLOCK_SIZE * BLOCK_SIZE;
    stack->callers[stack->caller_count++] = stack->registers.values[PROGRAM_COUNTER];
    map_set_pointer(&stacks->unfinished, line->tid, 0, stack);
}

/* macOS has one bit less of address than Linux, whose stacks have that bit set. */
static uint64_t without_signature(const struct call_convention *convention, const struct dtrace_stack *stack,
                                  uint64_t address)
{
    uint64_t mask = convention->address_mask;
    return address & (address > mask && stack->start <= mask >> 1 ? mask >> 1 : mask);
}

void dtrace_stacks_add(struct dtrace_stacks *stacks, const struct dtrace_line *line)
{
    struct dtrace_stack *stack = map_get_pointer(&stacks->unfinished, line->tid, 0);
    if (line->kind == DTRACE_REGISTERS) {
        begin(stacks, line);
    } else if (stack && line->kind == DTRACE_CALLER && stack->caller_count < COUNT_OF(stack->callers)) {
        stack->callers[stack->caller_count++] = without_signature(stacks->convention, stack, line->address);
    } else if (stack && line->kind == DTRACE_STACK_WORDS && stack->word_count < COUNT_OF(stack->words) &&
               line->address == stack->start + stack->word_count * STACK_WORD) {
        memcpy(stack->words + stack->word_count, line->words, BLOCK_SIZE);
        stack->word_count += DTRACE_BLOCK_WORDS;
    }
}

struct dtrace_stack *dtrace_stacks_take(struct dtrace_stacks *stacks, const struct dtrace_line *sample)
{
    AUTO_FREE struct dtrace_stack *stack = take_unfinished(stacks, sample->tid);
    /* A DTrace that numbered the registers otherwise would give another program counter than the sample's. */
    bool belongs = stack && stack->time == sample->time && stack->callers[0] &&
                   (sample->is_kernel || stack->callers[0] == sample->address);
    return belongs ? TAKE(stack) : NULL;
}

void dtrace_stack_fill(const struct dtrace_stack *stack, const struct call_convention *convention,
                       struct snapshot *snapshot)
{
    size_t below = stack->registers.values[convention->stack_pointer] - stack->start;
    bool is_in_user_code = snapshot->sample.mode == MODE_USER;
    snapshot->registers = stack->registers;
    if (stack->word_count)
        snapshot->stack = (struct bytes){.data = (const uint8_t *)stack->words + below,
                                         .size = stack->word_count * STACK_WORD - below};
    snapshot->sample.callers = stack->callers + is_in_user_code;
    snapshot->sample.caller_count = (uint32_t)stack->caller_count - is_in_user_code;
}

void dtrace_stacks_free(struct dtrace_stacks *stacks)
{
    struct dtrace_stack *stack;
    for (size_t at = 0; (stack = map_next_pointer(&stacks->unfinished, &at));)
        free(stack);
    map_free(&stacks->unfinished);
}
