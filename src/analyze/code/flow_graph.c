#include "analyze/code/flow_graph.h"

/* Dominators are found by iteration (Cooper, Harvey and Kennedy), over blocks numbered in postorder. */
struct analysis {
    struct flow_graph *graph;
    uint32_t count;       /* Of blocks. It is also the number of a root above all entries. */
    uint32_t *postorder;  /* By block. */
    uint32_t *by_number;  /* The reverse. */
    uint32_t *dominators; /* From number to number. */
    bool *is_entry;
    uint32_t *predecessor_starts, *predecessors;
    struct arena arena;
};

uint32_t flow_graph_block_of(const struct flow_graph *graph, size_t instruction)
{
    return (uint32_t)vector_partition(&graph->blocks, block, block->end <= instruction);
}

bool flow_graph_loop_has(const struct flow_graph *graph, uint32_t loop, uint32_t block)
{
    uint32_t around = graph->blocks.items[block].loop;
    while (around < loop) /* An inner loop has a lower number. */
        around = graph->loops.items[around].parent;
    return around == loop;
}

static void find_blocks(struct flow_graph *graph, const disassembly *instructions)
{
    for (uint32_t i = 0; i < instructions->count; i++) {
        enum flow before = i ? instructions->items[i - 1].instruction.flow : FLOW_STOP;
        if (instructions->items[i].is_jump_target || (before != FLOW_NEXT && before != FLOW_CALL) ||
            instructions->items[i - 1].never_returns)
            vector_push(&graph->blocks, {.first = i, .end = i, .successors = {NO_INDEX, NO_INDEX}, .loop = NO_INDEX});
        vector_last(&graph->blocks)->end = i + 1;
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        struct block *block = &graph->blocks.items[i];
        size_t target = disassembly_target(instructions, block->end - 1);
        bool only_padding = true;
        for (uint32_t at = block->first; at < block->end; at++)
            only_padding &= instructions->items[at].instruction.is_padding;
        /* Padding that nothing reaches would look like a second way into the loop that it aligns. */
        bool is_dead = only_padding && i && !instructions->items[block->first].is_jump_target &&
                       !decoded_falls_through(&instructions->items[block->first - 1]);
        if (!is_dead && i + 1 < graph->blocks.count && decoded_falls_through(&instructions->items[block->end - 1]))
            block->successors[0] = i + 1;
        if (target != SIZE_MAX)
            block->successors[1] = flow_graph_block_of(graph, target);
    }
}

/*
 * Blocks that no jump from the start reaches are entries of their own: handlers, and the cases of a jump table.
 * Their edges into blocks that are numbered already are left out, or a handler would undo the loop that it rejoins.
 */
static void number_blocks(struct analysis *analysis, uint32_t *tree_of)
{
    AUTO(vector_free) VECTOR(uint32_t) stack = {0};
    uint8_t *visits = arena_zeroed(&analysis->arena, analysis->count, 1);
    uint32_t next = 0;
    bool *has_way_in = arena_zeroed(&analysis->arena, analysis->count, sizeof *has_way_in);
    vector_each (block, &analysis->graph->blocks)
        for (int i = 0; i < 2; i++)
            if (block->successors[i] != NO_INDEX)
                has_way_in[block->successors[i]] = true;
    /* A block with a way in is an entry only if it is left over: a handler may jump back to code that lies before it.
     */
    for (uint32_t turn = 0; turn < 2 * analysis->count; turn++) {
        uint32_t entry = turn % analysis->count;
        if (visits[entry] || (turn && turn < analysis->count && has_way_in[entry]))
            continue;
        analysis->is_entry[entry] = true;
        visits[entry] = 1;
        vector_push(&stack, entry);
        while (stack.count) {
            uint32_t block = *vector_last(&stack);
            if (visits[block] > 2) {
                tree_of[block] = entry;
                analysis->by_number[analysis->postorder[block] = next++] = block;
                stack.count--;
                continue;
            }
            uint32_t successor = analysis->graph->blocks.items[block].successors[visits[block]++ - 1];
            if (successor != NO_INDEX && !visits[successor]) {
                visits[successor] = 1;
                vector_push(&stack, successor);
            }
        }
    }
}

static void find_predecessors(struct analysis *analysis, const uint32_t *tree_of)
{
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t from = 0; from < analysis->count; from++) {
            for (int i = 0; i < 2; i++) {
                uint32_t to = analysis->graph->blocks.items[from].successors[i];
                if (to == NO_INDEX || tree_of[to] != tree_of[from])
                    continue;
                if (filling)
                    analysis->predecessors[--analysis->predecessor_starts[to]] = from;
                else
                    analysis->predecessor_starts[to]++;
            }
        }
        for (uint32_t i = 1; !filling && i <= analysis->count; i++)
            analysis->predecessor_starts[i] += analysis->predecessor_starts[i - 1];
    }
}

static uint32_t common_dominator(const struct analysis *analysis, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b)
            a = analysis->dominators[a];
        else
            b = analysis->dominators[b];
    }
    return a;
}

static void find_dominators(struct analysis *analysis)
{
    memset(analysis->dominators, 0xff, analysis->count * sizeof *analysis->dominators);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t number = analysis->count; number--;) {
            uint32_t block = analysis->by_number[number],
                     found = analysis->is_entry[block] ? analysis->count : NO_INDEX;
            for (uint32_t i = analysis->predecessor_starts[block]; i < analysis->predecessor_starts[block + 1]; i++) {
                uint32_t from = analysis->postorder[analysis->predecessors[i]];
                if (analysis->dominators[from] != NO_INDEX)
                    found = found == NO_INDEX ? from : common_dominator(analysis, found, from);
            }
            changed |= analysis->dominators[number] != found;
            analysis->dominators[number] = found;
        }
    }
}

/* Lays the dominator tree out in preorder, with each block's children in reverse postorder. */
static void rank_blocks(const struct analysis *analysis)
{
    struct block *blocks = analysis->graph->blocks.items;
    for (uint32_t number = 0; number < analysis->count; number++) {
        uint32_t index = analysis->by_number[number], above = analysis->dominators[number];
        struct block *block = &blocks[index];
        block->first_predecessor = analysis->predecessor_starts[index];
        block->predecessor_count = analysis->predecessor_starts[index + 1] - block->first_predecessor;
        block->dominator = above < analysis->count ? analysis->by_number[above] : NO_INDEX;
        block->dominated_count++;
        if (block->dominator != NO_INDEX)
            blocks[block->dominator].dominated_count += block->dominated_count;
    }
    AUTO_FREE uint32_t *next_ranks = memory_zeroed(analysis->count + 1, sizeof *next_ranks);
    for (uint32_t number = analysis->count; number--;) {
        uint32_t index = analysis->by_number[number];
        blocks[index].rank = next_ranks[analysis->dominators[number]];
        next_ranks[analysis->dominators[number]] += blocks[index].dominated_count;
        next_ranks[number] = blocks[index].rank + 1;
        analysis->graph->by_rank[blocks[index].rank] = index;
    }
}

/* Walks back from the back edges to the header. Inner loops were found before, and are taken in whole. */
static void find_loop_at(struct analysis *analysis, uint32_t header)
{
    struct flow_graph *graph = analysis->graph;
    AUTO(vector_free) VECTOR(uint32_t) work = {0};
    for (uint32_t i = analysis->predecessor_starts[header]; i < analysis->predecessor_starts[header + 1]; i++)
        if (flow_graph_dominates(graph, header, analysis->predecessors[i]))
            vector_push(&work, analysis->predecessors[i]);
    if (!work.count)
        return;
    uint32_t loop = graph->blocks.items[header].loop = (uint32_t)graph->loops.count;
    vector_push(&graph->loops, {.header = header, .parent = NO_INDEX});
    while (work.count) {
        uint32_t block = work.items[--work.count], inner = graph->blocks.items[block].loop;
        while (inner != NO_INDEX && graph->loops.items[inner].parent != NO_INDEX)
            inner = graph->loops.items[inner].parent;
        if (inner == loop)
            continue;
        if (inner == NO_INDEX) {
            graph->blocks.items[block].loop = loop;
        } else {
            graph->loops.items[inner].parent = loop;
            graph->loops.items[loop].has_inner_loop = true;
            block = graph->loops.items[inner].header;
        }
        for (uint32_t i = analysis->predecessor_starts[block]; i < analysis->predecessor_starts[block + 1]; i++)
            vector_push(&work, analysis->predecessors[i]);
    }
}

void flow_graph_build(struct flow_graph *graph, const disassembly *instructions)
{
    find_blocks(graph, instructions);
    struct analysis analysis = {.graph = graph, .count = (uint32_t)graph->blocks.count};
    uint32_t *tree_of, **arrays[] = {&analysis.postorder, &analysis.by_number, &analysis.dominators,
                                     &analysis.predecessor_starts, &tree_of};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = arena_zeroed(&analysis.arena, analysis.count + 1, sizeof(uint32_t));
    analysis.predecessors = graph->predecessors = memory_zeroed(analysis.count, 2 * sizeof(uint32_t));
    graph->by_rank = memory_zeroed(analysis.count, sizeof(uint32_t));
    analysis.is_entry = arena_zeroed(&analysis.arena, analysis.count, sizeof(bool));
    number_blocks(&analysis, tree_of);
    find_predecessors(&analysis, tree_of);
    find_dominators(&analysis);
    rank_blocks(&analysis);
    for (uint32_t number = 0; number < analysis.count; number++)
        find_loop_at(&analysis, analysis.by_number[number]);
    arena_free(&analysis.arena);
}

void flow_graph_free(struct flow_graph *graph)
{
    vector_free(&graph->blocks);
    vector_free(&graph->loops);
    free(graph->predecessors);
    free(graph->by_rank);
    *graph = (struct flow_graph){0};
}
