/* HotSpot's locking is a web of branches that ends in one call to the runtime, so it is found backwards from that. */
#include "analyze/idioms/idiom_parts.h"

enum { WEB_LIMIT = 48, BIASED_PATTERN = 5, TAIL_DEPTH = 4 };

static bool tests_for_bias(const struct insight *insight, uint32_t block)
{
    uint32_t comparison = comparison_of(insight, insight->graph.blocks.items[block].end - 1);
    return comparison != NO_INDEX && insight->operations[comparison].verb == VERB_COMPARE &&
           insight->operations[comparison].has_constant && insight->operations[comparison].constant == BIASED_PATTERN;
}

/* The block with the web's first branch. A branch on flags that were set in other blocks is only its last. */
static uint32_t first_block(const struct insight *insight, uint32_t slow)
{
    const struct block *blocks = insight->graph.blocks.items;
    uint32_t first = blocks[slow].dominator;
    while (first != NO_INDEX && is_branch(insight, blocks[first].end - 1) && blocks[first].dominator != NO_INDEX &&
           values_merge_block(&insight->values, operands_of(insight, blocks[first].end - 1)->flags) != NO_INDEX)
        first = blocks[first].dominator;
    uint32_t above = first == NO_INDEX ? NO_INDEX : blocks[first].dominator;
    /* Up to JDK 17, a test for a biased lock may come before. Then the web starts with an address on the stack. */
    bool may_follow_bias = above != NO_INDEX && operands_of(insight, blocks[first].first)->is_on_stack &&
                           insight->operations[blocks[first].first].verb == VERB_ADDRESS;
    return may_follow_bias && tests_for_bias(insight, above) ? above : first;
}

/* The first instruction in its block that the comparison draws on, by way of the mark word or the thread. */
static uint32_t start_of_test(const struct insight *insight, uint32_t index, int depth)
{
    const struct operands *operands = operands_of(insight, index);
    const struct operation *operation = &insight->operations[index];
    const struct value sources[] = {operands->inputs[0], operands->inputs[1], operands->index};
    uint32_t start = index;
    for (size_t i = 0; depth < TAIL_DEPTH && i < COUNT_OF(sources); i++) {
        uint32_t definer = values_definer(&insight->values, sources[i]);
        if (definer >= index || insight->each[definer].block != insight->each[index].block)
            continue;
        const struct operation *made = &insight->operations[definer];
        bool reads_lock =
            accesses_thread(insight, definer) || (made->memory.size == 8 && !address_of(insight, definer).offset);
        if (made->memory.reads ? reads_lock
                               : !operation->memory.reads && made->verb == VERB_OTHER && made->has_constant)
            start = MIN(start, made->memory.reads ? definer : start_of_test(insight, definer, depth + 1));
    }
    return start;
}

static void mark_tail(struct insight *insight, uint32_t block, struct mark mark)
{
    const struct block *own = &insight->graph.blocks.items[block];
    uint32_t comparison = comparison_of(insight, own->end - 1);
    uint32_t start =
        comparison == NO_INDEX || comparison < own->first ? own->end - 1 : start_of_test(insight, comparison, 0);
    if (start > own->first && insight->operations[start - 1].verb == VERB_ADDRESS &&
        operands_of(insight, start - 1)->is_on_stack)
        start--;
    for (uint32_t i = start; i < own->end; i++)
        mark_plainly(insight, i, mark);
}

static void find_monitor(struct insight *insight, uint32_t call, struct mark mark)
{
    const struct flow_graph *graph = &insight->graph;
    uint32_t web[WEB_LIMIT] = {insight->each[call].block}, count = 1, first = first_block(insight, web[0]);
    mark_plainly(insight, call, mark);
    bool has_atomic = false;
    for (uint32_t done = 0; first != NO_INDEX && done < count; done++) {
        const struct block *block = &graph->blocks.items[web[done]];
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t from = graph->predecessors[block->first_predecessor + i], at = 0;
            while (at < count && web[at] != from)
                at++;
            if (at == WEB_LIMIT)
                return;
            if (at == count && from != first)
                web[count++] = from;
            for (uint32_t j = graph->blocks.items[from].first; j < graph->blocks.items[from].end; j++)
                has_atomic |= insight->operations[j].is_atomic;
        }
    }
    /* Without one, the call is unconditional, and the branches before it are the program's. */
    if (!has_atomic)
        return;
    mark_tail(insight, first, mark);
    mark_slow_path(insight, graph->blocks.items[web[0]].first, true, mark);
    for (uint32_t at = 1; at < count; at++)
        for (uint32_t i = graph->blocks.items[web[at]].first; i < graph->blocks.items[web[at]].end; i++)
            mark_plainly(insight, i, mark);
}

void find_monitors(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        if (GOES_TO(insight, i, "complete_monitor_locking", "monitorenter"))
            find_monitor(insight, i, (struct mark){NOTE_MONITOR, "monitor enter"});
        else if (GOES_TO(insight, i, "complete_monitor_unlocking", "monitorexit"))
            find_monitor(insight, i, (struct mark){NOTE_MONITOR, "monitor exit"});
    }
}
