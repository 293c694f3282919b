#include "analyze/code/flow_graph.h"

/* Dominators are found by iteration (Cooper, Harvey and Kennedy), over blocks numbered in postorder. */
struct graph_builder {
    struct flow_graph *graph;
    uint32_t count;       /* This is the number of blocks. It also numbers a root above all entries. */
    uint32_t *postorder;  /* This has each block's number. */
    uint32_t *by_number;  /* This has the block for each number. */
    uint32_t *dominators; /* This maps a block's number to its nearest dominator's. */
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

static void add_cases(struct flow_graph *graph, const table_jump_vector *table_jumps)
{
    vector_each (jump, table_jumps) {
        struct block *block = &graph->blocks.items[flow_graph_block_of(graph, jump->from)];
        block->first_case = block->case_count++ ? block->first_case : (uint32_t)graph->cases.count;
        vector_push(&graph->cases, flow_graph_block_of(graph, jump->to));
    }
}

static uint32_t way_count(const struct block *block)
{
    return (uint32_t)COUNT_OF(block->successors) + block->case_count;
}

/* Returns one of the blocks that may come next, or NO_INDEX. */
static uint32_t way_out(const struct flow_graph *graph, const struct block *block, uint32_t way)
{
    return way < COUNT_OF(block->successors)
               ? block->successors[way]
               : graph->cases.items[block->first_case + way - COUNT_OF(block->successors)];
}

/*
 * Blocks that no jump from the start reaches are entries of their own: handlers, and unseen cases of a jump table.
 * Their edges into blocks that are numbered already are left out, or a handler would undo the loop that it rejoins.
 */
static void number_blocks(struct graph_builder *builder, uint32_t *tree_of)
{
    AUTO(vector_free) VECTOR(uint32_t) stack = {0};
    uint32_t *visits = arena_zeroed(&builder->arena, builder->count, sizeof *visits);
    uint32_t next = 0;
    bool *has_way_in = arena_zeroed(&builder->arena, builder->count, sizeof *has_way_in);
    vector_each (block, &builder->graph->blocks)
        for (uint32_t way = 0; way < way_count(block); way++)
            if (way_out(builder->graph, block, way) != NO_INDEX)
                has_way_in[way_out(builder->graph, block, way)] = true;
    /* A handler may jump back to code before it, so a block with a way in is an entry only if it is left over. */
    for (uint32_t turn = 0; turn < 2 * builder->count; turn++) {
        uint32_t entry = turn % builder->count;
        if (visits[entry] || (turn && turn < builder->count && has_way_in[entry]))
            continue;
        builder->is_entry[entry] = true;
        visits[entry] = 1;
        vector_push(&stack, entry);
        while (stack.count) {
            uint32_t block = *vector_last(&stack);
            if (visits[block] > way_count(&builder->graph->blocks.items[block])) {
                tree_of[block] = entry;
                builder->by_number[builder->postorder[block] = next++] = block;
                stack.count--;
                continue;
            }
            uint32_t successor = way_out(builder->graph, &builder->graph->blocks.items[block], visits[block]++ - 1);
            if (successor != NO_INDEX && !visits[successor]) {
                visits[successor] = 1;
                vector_push(&stack, successor);
            }
        }
    }
}

static void find_predecessors(struct graph_builder *builder, const uint32_t *tree_of)
{
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t from = 0; from < builder->count; from++) {
            const struct block *block = &builder->graph->blocks.items[from];
            for (uint32_t way = 0; way < way_count(block); way++) {
                uint32_t to = way_out(builder->graph, block, way);
                if (to == NO_INDEX || tree_of[to] != tree_of[from])
                    continue;
                if (filling)
                    builder->predecessors[--builder->predecessor_starts[to]] = from;
                else
                    builder->predecessor_starts[to]++;
            }
        }
        for (uint32_t i = 1; !filling && i <= builder->count; i++)
            builder->predecessor_starts[i] += builder->predecessor_starts[i - 1];
    }
}

static uint32_t common_dominator(const struct graph_builder *builder, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b)
            a = builder->dominators[a];
        else
            b = builder->dominators[b];
    }
    return a;
}

static void find_dominators(struct graph_builder *builder)
{
    memset(builder->dominators, 0xff, builder->count * sizeof *builder->dominators);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t number = builder->count; number--;) {
            uint32_t block = builder->by_number[number], found = builder->is_entry[block] ? builder->count : NO_INDEX;
            for (uint32_t i = builder->predecessor_starts[block]; i < builder->predecessor_starts[block + 1]; i++) {
                uint32_t from = builder->postorder[builder->predecessors[i]];
                if (builder->dominators[from] != NO_INDEX)
                    found = found == NO_INDEX ? from : common_dominator(builder, found, from);
            }
            changed |= builder->dominators[number] != found;
            builder->dominators[number] = found;
        }
    }
}

/* Lays the dominator tree out in preorder, with each block's children in reverse postorder. */
static void rank_blocks(const struct graph_builder *builder)
{
    struct block *blocks = builder->graph->blocks.items;
    for (uint32_t number = 0; number < builder->count; number++) {
        uint32_t index = builder->by_number[number], above = builder->dominators[number];
        struct block *block = &blocks[index];
        block->first_predecessor = builder->predecessor_starts[index];
        block->predecessor_count = builder->predecessor_starts[index + 1] - block->first_predecessor;
        block->dominator = above < builder->count ? builder->by_number[above] : NO_INDEX;
        block->dominated_count++;
        if (block->dominator != NO_INDEX)
            blocks[block->dominator].dominated_count += block->dominated_count;
    }
    AUTO_FREE uint32_t *next_ranks = memory_zeroed(builder->count + 1, sizeof *next_ranks);
    for (uint32_t number = builder->count; number--;) {
        uint32_t index = builder->by_number[number];
        blocks[index].rank = next_ranks[builder->dominators[number]];
        next_ranks[builder->dominators[number]] += blocks[index].dominated_count;
        next_ranks[number] = blocks[index].rank + 1;
        builder->graph->by_rank[blocks[index].rank] = index;
    }
}

/* Walks back from the back edges to the header. Inner loops were found before, and are taken in whole. */
static void find_loop_at(struct graph_builder *builder, uint32_t header)
{
    struct flow_graph *graph = builder->graph;
    AUTO(vector_free) VECTOR(uint32_t) work = {0};
    for (uint32_t i = builder->predecessor_starts[header]; i < builder->predecessor_starts[header + 1]; i++)
        if (flow_graph_dominates(graph, header, builder->predecessors[i]))
            vector_push(&work, builder->predecessors[i]);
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
        for (uint32_t i = builder->predecessor_starts[block]; i < builder->predecessor_starts[block + 1]; i++)
            vector_push(&work, builder->predecessors[i]);
    }
}

void flow_graph_build(struct flow_graph *graph, const disassembly *instructions, const table_jump_vector *table_jumps)
{
    find_blocks(graph, instructions);
    add_cases(graph, table_jumps);
    struct graph_builder builder = {.graph = graph, .count = (uint32_t)graph->blocks.count};
    uint32_t *tree_of, **arrays[] = {&builder.postorder, &builder.by_number, &builder.dominators,
                                     &builder.predecessor_starts, &tree_of};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = arena_zeroed(&builder.arena, builder.count + 1, sizeof(uint32_t));
    builder.predecessors = graph->predecessors =
        memory_zeroed(2 * (size_t)builder.count + graph->cases.count, sizeof(uint32_t));
    graph->by_rank = memory_zeroed(builder.count, sizeof(uint32_t));
    builder.is_entry = arena_zeroed(&builder.arena, builder.count, sizeof(bool));
    number_blocks(&builder, tree_of);
    find_predecessors(&builder, tree_of);
    find_dominators(&builder);
    rank_blocks(&builder);
    for (uint32_t number = 0; number < builder.count; number++)
        find_loop_at(&builder, builder.by_number[number]);
    arena_free(&builder.arena);
}

void flow_graph_free(struct flow_graph *graph)
{
    vector_free(&graph->blocks);
    vector_free(&graph->loops);
    vector_free(&graph->cases);
    free(graph->predecessors);
    free(graph->by_rank);
    *graph = (struct flow_graph){0};
}
