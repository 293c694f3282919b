#include "analyze/blame/skid.h"

#include "analyze/idioms/common/patterns.h"
#include "analyze/observed/traffic.h"

#include <math.h>

#define USUAL_WAY 0.9
/* An instruction takes its samples from a missed branch if at least this share of its executions follow one. */
#define FEWEST_MISSES 0.08
/* A real predictor may learn what the model does not, so the samples must be this much denser than around them. */
#define PILE_UP 1.5

/* A region holds both its samples and their culprits, so blame does not go further than this many bytes. */
enum { FARTHEST_CULPRIT = 1024 };
/* After a missed branch, samples fall on this many instructions of the way that it should have gone. */
enum { SHADOW_LENGTH = 3 };
/* Two accesses this close together are mostly in one cache line. */
enum { NEIGHBOURING_BYTES = 16 };

struct skid {
    const struct code_analysis *analysis;
    struct decoded_code *decoded;
    struct cache_sizes caches;
    bool is_exact; /* The first event's samples fall on a slow instruction, and not after it. */
    double
        *densities; /* It has the samples for each execution of an instruction in each loop, and then outside loops. */
};

static struct instruction_samples *samples_at(const struct skid *skid, uint32_t index)
{
    const struct instruction_samples *sampled = decoded_code_samples(skid->decoded, index);
    return sampled ? &skid->decoded->sampled.items[sampled - skid->decoded->sampled.items] : NULL;
}

static void blame(const struct skid *skid, uint32_t index, uint32_t culprit)
{
    struct instruction_samples *sampled = samples_at(skid, index);
    int64_t distance = (int64_t)analysis_offset(skid->analysis, index) - analysis_offset(skid->analysis, culprit);
    if (sampled && !sampled->is_own_culprit && llabs(distance) <= FARTHEST_CULPRIT)
        sampled->culprit = culprit;
}

static uint32_t last_that_takes_time(const struct code_analysis *analysis, const struct block *block)
{
    uint32_t last = block->end - 1;
    while (last > block->first && analysis_instruction(analysis, last)->is_padding)
        last--;
    return analysis_instruction(analysis, last)->is_padding || analysis_instruction(analysis, last)->flow == FLOW_CALL
               ? NO_INDEX
               : last;
}

/* Without look-ahead, only a guard that jumps over a division is known to be seldom taken. */
static uint32_t usual_way_into(const struct code_analysis *analysis, uint32_t number)
{
    const struct flow_graph *graph = &analysis->graph;
    const struct block *block = &graph->blocks.items[number];
    double entries = executions_of(analysis, block->first);
    for (uint32_t i = 0; i < block->predecessor_count && entries > 0; i++) {
        uint32_t from = graph->predecessors[block->first_predecessor + i];
        if (traffic_between(analysis, from, number) >= USUAL_WAY * entries)
            return last_that_takes_time(analysis, &graph->blocks.items[from]);
    }
    return block->first && analysis->operations[block->first - 1].verb == VERB_DIVIDE ? block->first - 1 : NO_INDEX;
}

/*
 * Some processors fuse a division with what prepares it, and then give the division's own address. Others finish it
 * together with the copy of its result.
 */
static void move_to_division(const struct skid *skid, struct instruction_samples *sampled)
{
    const struct operation *operations = skid->analysis->operations, *culprit = &operations[sampled->culprit];
    if (culprit->effort != EFFORT_SIMPLE || operation_accesses_memory(culprit) || culprit->result >= REGISTER_VECTOR)
        return;
    if (operations[sampled->instruction].verb == VERB_DIVIDE) {
        sampled->culprit = sampled->instruction;
        sampled->is_own_culprit = true;
    } else if (culprit->verb == VERB_COPY && sampled->culprit && culprit[-1].verb == VERB_DIVIDE) {
        sampled->culprit--;
    }
}

static size_t density_index(const struct code_analysis *analysis, uint32_t index)
{
    return MIN(analysis_block(analysis, index)->loop, analysis->graph.loops.count);
}

static double *find_densities(const struct code_analysis *analysis)
{
    size_t count = analysis->graph.loops.count + 1;
    double *densities = memory_zeroed(count, sizeof *densities);
    AUTO_FREE double *executions = memory_zeroed(count, sizeof *executions);
    for (uint32_t i = 0; i < analysis->count; i++)
        executions[density_index(analysis, i)] += executions_of(analysis, i);
    vector_each (sampled, &analysis->decoded->sampled)
        densities[density_index(analysis, sampled->instruction)] += (double)sampled->samples->samples;
    for (size_t i = 0; i < count; i++)
        densities[i] /= fmax(executions[i], 1);
    return densities;
}

/* A predictor that knows only the odds misses the rarer way more. */
static double misses_between(const struct code_analysis *analysis, uint32_t from, uint32_t to)
{
    const struct block *block = &analysis->graph.blocks.items[from];
    const struct observed *observed = outcomes_of(analysis, block->end - 1);
    if (!observed || !(observed->mispredicted >= PREDICTABLE_SHARE) ||
        analysis_instruction(analysis, block->end - 1)->flow == FLOW_CALL)
        return 0;
    double executions = (double)observed->executions, way = traffic_between(analysis, from, to) / executions;
    if (!block->case_count && block->successors[0] != block->successors[1])
        way = (1 - way) * (1 - way) / ((1 - way) * (1 - way) + way * way);
    return isnan(way) ? 0 : executions * observed->mispredicted * way;
}

/* Returns the branch whose misses most often lead into a block, or NO_INDEX if they are too few to matter there. */
static uint32_t missed_branch_into(const struct code_analysis *analysis, uint32_t number)
{
    const struct flow_graph *graph = &analysis->graph;
    const struct block *block = &graph->blocks.items[number];
    double most = FEWEST_MISSES * executions_of(analysis, block->first);
    uint32_t branch = NO_INDEX;
    for (uint32_t i = 0; i < block->predecessor_count && most > 0; i++) {
        uint32_t from = graph->predecessors[block->first_predecessor + i];
        double misses = misses_between(analysis, from, number);
        if (misses > most) {
            most = misses;
            branch = graph->blocks.items[from].end - 1;
        }
    }
    return branch;
}

/* Such an access finds its cache line at hand, however scattered the objects are. */
static bool follows_read_of_its_line(const struct code_analysis *analysis, uint32_t index, uint32_t branch)
{
    const struct operation *operation = &analysis->operations[index];
    const struct observed *observed = analysis->facts[index].observed;
    if (!operation_accesses_memory(operation) || operation->effort == EFFORT_DIVIDE || operation->is_atomic ||
        analysis_instruction(analysis, index)->repeats || !observed || observed->shared_line_count)
        return false;
    /* On a way back in a loop, the same value stands for the next turn's object. */
    uint32_t before = analysis->facts[branch].block, after = analysis->facts[index].block;
    if (before == after || !flow_graph_dominates(&analysis->graph, before, after))
        return false;
    struct address address = address_of(analysis, index);
    for (uint32_t i = analysis_block(analysis, branch)->first; address.object.id && i < branch; i++) {
        struct address earlier = address_of(analysis, i);
        if (analysis->operations[i].memory.reads && values_equal(earlier.object, address.object) &&
            values_equal(earlier.index, address.index) && llabs(earlier.offset - address.offset) <= NEIGHBOURING_BYTES)
            return true;
    }
    return false;
}

static bool may_wait_after(const struct skid *skid, uint32_t index, uint32_t branch)
{
    return may_be_slow(skid->analysis, index, skid->caches) && !follows_read_of_its_line(skid->analysis, index, branch);
}

/* Where the two ways of a branch join again, its shadow goes on, unless the other way ends in a wait of its own. */
static bool is_join_of_ways(const struct skid *skid, uint32_t number, uint32_t branch)
{
    const struct code_analysis *analysis = skid->analysis;
    const struct flow_graph *graph = &analysis->graph;
    const struct block *join = &graph->blocks.items[number];
    if (join->dominator != analysis->facts[branch].block || join->loop != analysis_block(analysis, branch)->loop)
        return false;
    for (uint32_t i = 0; i < join->predecessor_count; i++) {
        const struct block *way = &graph->blocks.items[graph->predecessors[join->first_predecessor + i]];
        for (uint32_t at = way->end - MIN(way->end - way->first, 2); at < way->end; at++)
            if (executions_of(analysis, at) > 0 && may_wait_after(skid, at, branch))
                return false;
    }
    return true;
}

static void blame_shadow(const struct skid *skid, const struct block *block, uint32_t branch)
{
    const struct code_analysis *analysis = skid->analysis;
    uint32_t shadow[SHADOW_LENGTH] = {block->first}, length = 1;
    for (uint32_t at = block->first; length < SHADOW_LENGTH && at + 1 < analysis->count; at++) {
        uint32_t next_block = analysis->facts[at + 1].block;
        if (analysis_instruction(analysis, at)->flow != FLOW_NEXT || may_wait_after(skid, at, branch) ||
            (next_block != analysis->facts[at].block && !is_join_of_ways(skid, next_block, branch)))
            break;
        shadow[length++] = at + 1;
    }
    length -= skid->is_exact && may_be_slow(analysis, shadow[length - 1], skid->caches);
    bool piles_up = false;
    for (uint32_t i = 0; i < length; i++) {
        const struct instruction_samples *sampled = samples_at(skid, shadow[i]);
        piles_up |= sampled &&
                    (double)sampled->samples->samples >=
                        PILE_UP * executions_of(analysis, shadow[i]) * skid->densities[density_index(analysis, branch)];
    }
    for (uint32_t i = 0; piles_up && i < length; i++) {
        struct instruction_samples *sampled = samples_at(skid, shadow[i]);
        blame(skid, shadow[i], branch);
        if (sampled && !sampled->is_own_culprit)
            sampled->missed_branch = branch + 1;
    }
}

void skid_correct(const struct code_analysis *analysis, struct decoded_code *decoded, const struct profile *profile)
{
    if (!analysis->semantics || !decoded->sampled.count)
        return;
    AUTO_FREE double *densities = find_densities(analysis);
    struct skid skid = {.analysis = analysis,
                        .decoded = decoded,
                        .caches = caches_of(profile),
                        .is_exact = profile_event_precision(profile->events.items) == PRECISION_EXACT,
                        .densities = densities};
    for (uint32_t number = 0; number < analysis->graph.blocks.count; number++) {
        const struct block *block = &analysis->graph.blocks.items[number];
        bool is_entry = analysis_offset(analysis, block->first) == decoded->code->entry_offset;
        uint32_t way = decoded->instructions.items[block->first].is_jump_target && !is_entry
                           ? usual_way_into(analysis, number)
                           : NO_INDEX;
        if (way != NO_INDEX)
            blame(&skid, block->first, way);
    }
    for (uint32_t number = 0; number < analysis->graph.blocks.count; number++) {
        uint32_t branch = missed_branch_into(analysis, number);
        if (branch != NO_INDEX)
            blame_shadow(&skid, &analysis->graph.blocks.items[number], branch);
    }
    vector_each (sampled, &decoded->sampled) {
        move_to_division(&skid, sampled);
        sampled->blames_miss = sampled->missed_branch == sampled->culprit + 1;
    }
    decoded_code_move_blame(decoded);
}
