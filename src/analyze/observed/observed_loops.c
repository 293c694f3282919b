#include "analyze/observed/observed_loops.h"

#include <math.h>

#define SMALLEST_PATH 0.05
#define LEAST_KNOWN_OUTCOMES 0.9

enum { FEWEST_EXITS = 16, FEWEST_TURNS = 100, FEWEST_SAMPLES = 100, NEGLIGIBLE_CALLS = 1000 };

struct path_candidate {
    struct loop_path path;
    uint64_t hash;
};

struct loop_counts {
    struct run_sums header;
    uint64_t exits, calls;
    bool has_unknown_exits, has_counter, has_withheld_branch;
    VECTOR(struct path_candidate) paths;
};

static const struct decoded_instruction *instruction_at(const struct code_analysis *analysis, uint32_t index)
{
    return &analysis->decoded->instructions.items[index];
}

static void count_exits(const struct code_analysis *analysis, const struct block *block, uint32_t loop,
                        struct loop_counts *counts)
{
    const struct observed *last = analysis->facts[block->end - 1].observed;
    const struct site_sums *site =
        observed_code_site(&analysis->decoded->code->observed, instruction_at(analysis, block->end - 1)->offset);
    if (!last)
        return;
    bool leaves[2];
    for (int side = 0; side < 2; side++)
        leaves[side] = block->successors[side] == NO_INDEX ||
                       !flow_graph_loop_has(&analysis->graph, loop, block->successors[side]);
    counts->has_unknown_exits |= block->case_count > 0;
    if (analysis_instruction(analysis, block->end - 1)->flow != FLOW_BRANCH || (!leaves[0] && !leaves[1]))
        return;
    if (!site || last->withheld || (double)site->outcomes < LEAST_KNOWN_OUTCOMES * (double)last->executions)
        counts->has_unknown_exits = true;
    else
        counts->exits += leaves[1] ? site->taken : site->outcomes - site->taken;
}

static void count_block(const struct code_analysis *analysis, const struct block *block, struct loop_counts *all)
{
    uint64_t calls = 0;
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct observed *observed = analysis->facts[i].observed;
        const struct site_sums *site =
            observed ? observed_code_site(&analysis->decoded->code->observed, instruction_at(analysis, i)->offset)
                     : NULL;
        calls += observed && analysis_instruction(analysis, i)->flow == FLOW_CALL ? observed->executions : 0;
        all[block->loop].has_counter |= site && site->is_counter;
    }
    for (uint32_t loop = block->loop; loop != NO_INDEX; loop = analysis->graph.loops.items[loop].parent) {
        const struct observed *last = analysis->facts[block->end - 1].observed;
        all[loop].calls += calls;
        all[loop].has_withheld_branch |= last && last->withheld;
        count_exits(analysis, block, loop, &all[loop]);
    }
}

static int by_value(const void *left, const void *right)
{
    ORDER_BY(*(const uint32_t *)left, *(const uint32_t *)right);
    return 0;
}

/* A path belongs to the outermost of the loops whose headers it passes. */
static void add_path(const struct code_analysis *analysis, const struct path_sums *sums, struct loop_counts *all,
                     struct arena *arena)
{
    const struct flow_graph *graph = &analysis->graph;
    const disassembly *instructions = &analysis->decoded->instructions;
    AUTO(vector_free) VECTOR(uint32_t) starts = {0};
    uint32_t loop = NO_INDEX, length = 0;
    for (const struct run_sums *run = sums->runs; run < sums->runs + sums->run_count; run++) {
        for (uint32_t i = (uint32_t)disassembly_find(instructions, run->start);
             i < analysis->count && instructions->items[i].offset < run->end; i++) {
            const struct block *block = analysis_block(analysis, i);
            length++;
            if (block->loop == NO_INDEX)
                return;
            if (block->first != i)
                continue;
            vector_push(&starts, instructions->items[i].offset);
            if (graph->loops.items[block->loop].header == analysis->facts[i].block &&
                (loop == NO_INDEX || block->loop > loop))
                loop = block->loop;
        }
    }
    if (loop == NO_INDEX)
        return;
    vector_sort(&starts, by_value);
    uint64_t hash = hash_bytes(starts.items, starts.count * sizeof *starts.items);
    vector_each (known, &all[loop].paths)
        if (known->hash == hash) {
            known->path.share += sums->weighted;
            return;
        }
    vector_push(&all[loop].paths,
                {.hash = hash,
                 .path = {.share = sums->weighted,
                          .instruction_count = length,
                          .block_count = (uint32_t)starts.count,
                          .block_starts = arena_copy(arena, starts.items, starts.count * sizeof *starts.items)}});
}

static int commonest_first(const void *left, const void *right)
{
    const struct path_candidate *a = left, *b = right;
    ORDER_BY(b->path.share, a->path.share);
    ORDER_BY(a->hash, b->hash);
    return 0;
}

/* The last turn of each entry leaves the loop, and so is no path round it. */
static void choose_paths(struct loop_counts *counts, struct observed_loop *observed)
{
    double rounds = counts->header.weighted *
                    (1 - (double)MIN(counts->exits, counts->header.count) / (double)counts->header.count),
           listed = 0;
    vector_sort(&counts->paths, commonest_first);
    vector_each (candidate, &counts->paths)
        listed += candidate->path.share;
    vector_each (candidate, &counts->paths) {
        candidate->path.share /= fmax(rounds, listed);
        if (candidate->path.share >= SMALLEST_PATH && observed->path_count < USUAL_PATH_LIMIT)
            observed->paths[observed->path_count++] = candidate->path;
    }
}

/* Samples tell the time of a loop that calls nothing. A loop whose counter measures a thread has all that thread's. */
static double time_per_turn(const struct profile *profile, const struct hot_loop *loop,
                            const struct loop_counts *counts)
{
    const struct look_ahead_sums *sums = &profile->look_ahead;
    if (sums->work_gap || !sums->has_all_scales || !(counts->header.in_all > 0) || !profile->events.count)
        return NAN;
    double time = (double)loop->total->weight * profile_time_per_weight(profile);
    if (counts->calls <= counts->header.count / NEGLIGIBLE_CALLS)
        return time > 0 && loop->total->samples >= FEWEST_SAMPLES ? time / counts->header.in_all : NAN;
    return counts->has_counter && sums->working_time && sums->counter_count == 1
               ? (double)sums->working_time / counts->header.in_all
               : NAN;
}

void observed_loops_find(struct code_analysis *analysis, const struct profile *profile, struct arena *arena)
{
    const struct flow_graph *graph = &analysis->graph;
    const struct observed_code *sums = &analysis->decoded->code->observed;
    if (!sums->runs.count || !graph->loops.count)
        return;
    AUTO_FREE struct loop_counts *all = memory_zeroed(graph->loops.count, sizeof *all);
    vector_each (block, &graph->blocks)
        if (block->loop != NO_INDEX)
            count_block(analysis, block, all);
    vector_each (path, &sums->paths)
        add_path(analysis, path, all, arena);
    for (size_t i = 0; i < graph->loops.count; i++) {
        struct hot_loop *loop = &analysis->loops[i];
        struct loop_counts *counts = &all[i];
        vector_each (run, &sums->runs)
            if (run->start <= loop->header && loop->header < run->end) {
                counts->header.count += run->count;
                counts->header.weighted += run->weighted;
                counts->header.in_all += run->in_all;
            }
        if (counts->header.count >= FEWEST_TURNS) {
            bool has_turns = !counts->has_unknown_exits && counts->exits >= FEWEST_EXITS;
            struct observed_loop observed = {.turns =
                                                 has_turns ? (double)counts->header.count / (double)counts->exits : NAN,
                                             .time_per_turn = time_per_turn(profile, loop, counts)};
            if (!counts->has_withheld_branch)
                choose_paths(counts, &observed);
            loop->observed = arena_copy(arena, &observed, sizeof observed);
        }
        vector_free(&counts->paths);
    }
}
