/* Finds HotSpot's locking. Its many branches all lead to one call of the runtime, so the search goes back from that. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"

enum { LOCK_BLOCK_LIMIT = 48, BIASED_PATTERN = 5, TEST_DEPTH_LIMIT = 4 };

static bool tests_for_bias(const struct code_analysis *analysis, uint32_t block)
{
    uint32_t comparison = comparison_of(analysis, analysis->graph.blocks.items[block].end - 1);
    return comparison != NO_INDEX && analysis->operations[comparison].verb == VERB_COMPARE &&
           analysis->operations[comparison].has_constant && analysis->operations[comparison].constant == BIASED_PATTERN;
}

/* Returns the block with the locking's first branch. A branch on flags that other blocks set cannot be the first. */
static uint32_t first_block(const struct code_analysis *analysis, uint32_t slow)
{
    const struct block *blocks = analysis->graph.blocks.items;
    uint32_t first = blocks[slow].dominator;
    while (first != NO_INDEX && is_branch(analysis, blocks[first].end - 1) && blocks[first].dominator != NO_INDEX &&
           values_merge_block(&analysis->values, operands_of(analysis, blocks[first].end - 1)->flags) != NO_INDEX)
        first = blocks[first].dominator;
    uint32_t above = first == NO_INDEX ? NO_INDEX : blocks[first].dominator;
    /* Up to JDK 17, a test for a biased lock may come first. What follows it starts by taking a stack address. */
    bool may_follow_bias = above != NO_INDEX && operands_of(analysis, blocks[first].first)->is_on_stack &&
                           analysis->operations[blocks[first].first].verb == VERB_ADDRESS;
    return may_follow_bias && tests_for_bias(analysis, above) ? above : first;
}

static bool is_in_lock_stack(const struct code_analysis *analysis, uint32_t index)
{
    return accesses_thread(analysis, index) && analysis->operations[index].memory.index != NO_REGISTER;
}

/* Returns the first instruction in its block that the comparison draws on, by way of the mark word or the thread. */
static uint32_t start_of_test(const struct code_analysis *analysis, uint32_t index, int depth)
{
    const struct operands *operands = operands_of(analysis, index);
    const struct operation *operation = &analysis->operations[index];
    const struct value inputs[] = {operands->inputs[0], operands->inputs[1], operands->index};
    uint32_t start = index;
    for (size_t i = 0; depth < TEST_DEPTH_LIMIT && i < COUNT_OF(inputs); i++) {
        uint32_t definer = values_definer(&analysis->values, inputs[i]);
        if (definer >= index || analysis->facts[definer].block != analysis->facts[index].block)
            continue;
        const struct operation *made = &analysis->operations[definer];
        bool reads_lock =
            accesses_thread(analysis, definer) || (made->memory.size == 8 && !address_of(analysis, definer).offset);
        if (made->memory.reads ? reads_lock
                               : !operation->memory.reads && made->verb == VERB_OTHER && made->has_constant)
            start = MIN(start, made->memory.reads && !is_in_lock_stack(analysis, definer)
                                   ? definer
                                   : start_of_test(analysis, definer, depth + 1));
    }
    return start;
}

static void note_first_test(struct code_analysis *analysis, uint32_t block, struct idiom_note note)
{
    const struct block *own = &analysis->graph.blocks.items[block];
    uint32_t comparison = comparison_of(analysis, own->end - 1);
    uint32_t start =
        comparison == NO_INDEX || comparison < own->first ? own->end - 1 : start_of_test(analysis, comparison, 0);
    /* AArch64 reads a lock's slot on the stack by an instruction of its own, through a register that points there. */
    if (start > own->first && operands_of(analysis, start - 1)->is_on_stack &&
        analysis->operations[start - 1].memory.reads &&
        analysis->operations[start - 1].memory.base != analysis->semantics->stack_pointer)
        start--;
    if (start > own->first && analysis->operations[start - 1].verb == VERB_ADDRESS &&
        operands_of(analysis, start - 1)->is_on_stack)
        start--;
    for (uint32_t i = start; i < own->end; i++)
        note_instruction(analysis, i, note);
}

static void find_monitor(struct code_analysis *analysis, uint32_t call, struct idiom_note note)
{
    const struct flow_graph *graph = &analysis->graph;
    uint32_t lock_blocks[LOCK_BLOCK_LIMIT] = {analysis->facts[call].block}, count = 1,
             first = first_block(analysis, lock_blocks[0]);
    note_instruction(analysis, call, note);
    bool has_atomic = false;
    for (uint32_t done = 0; first != NO_INDEX && done < count; done++) {
        const struct block *block = &graph->blocks.items[lock_blocks[done]];
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t from = graph->predecessors[block->first_predecessor + i], at = 0;
            while (at < count && lock_blocks[at] != from)
                at++;
            if (at == LOCK_BLOCK_LIMIT)
                return;
            if (at == count && from != first)
                lock_blocks[count++] = from;
            for (uint32_t j = graph->blocks.items[from].first; j < graph->blocks.items[from].end; j++)
                has_atomic |= analysis->operations[j].is_atomic;
        }
    }
    /* Without an atomic instruction the call is unconditional, and the branches before it are the program's. */
    if (!has_atomic)
        return;
    note_first_test(analysis, first, note);
    note_slow_path(analysis, graph->blocks.items[lock_blocks[0]].first, true, note);
    for (uint32_t at = 1; at < count; at++)
        for (uint32_t i = graph->blocks.items[lock_blocks[at]].first; i < graph->blocks.items[lock_blocks[at]].end; i++)
            note_instruction(analysis, i, note);
}

void find_monitors(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (GOES_TO(analysis, i, "complete_monitor_locking", "monitorenter"))
            find_monitor(analysis, i, (struct idiom_note){.kind = NOTE_MONITOR, .text = "monitor enter"});
        else if (GOES_TO(analysis, i, "complete_monitor_unlocking", "monitorexit"))
            find_monitor(analysis, i, (struct idiom_note){.kind = NOTE_MONITOR, .text = "monitor exit"});
    }
}
