#include "analyze/observed/traffic.h"

#include <math.h>

enum { TYPICAL_LINE = 64, TYPICAL_LEVEL_1 = 32 << 10, TYPICAL_LEVEL_2 = 1 << 20 };

static double traffic_through_table(const struct code_analysis *analysis, uint32_t jump, uint32_t target)
{
    const struct site_sums *site =
        observed_code_site(&analysis->decoded->code->observed, analysis_offset(analysis, jump));
    double count = 0;
    for (size_t i = 0; site && i < site->targets.count; i++) {
        const struct target_sums *seen = &site->targets.items[i];
        if (seen->distance == (int64_t)analysis_offset(analysis, target) - site->offset)
            count += walk_ratio_estimate(&seen->share, &site->taken_share).value * executions_of(analysis, jump);
    }
    return count;
}

double traffic_between(const struct code_analysis *analysis, uint32_t from, uint32_t to)
{
    const struct block *blocks = analysis->graph.blocks.items, *block = &blocks[from];
    uint32_t last = block->end - 1;
    double executions = executions_of(analysis, last);
    if (block->case_count)
        return traffic_through_table(analysis, last, blocks[to].first);
    if (!(executions > 0) || analysis_instruction(analysis, last)->flow != FLOW_BRANCH ||
        block->successors[0] == block->successors[1])
        return executions;
    double taken = outcomes_of(analysis, last)->taken;
    return executions * (to == block->successors[1] ? taken : 1 - taken);
}

double turns_of(const struct code_analysis *analysis, uint32_t loop)
{
    const struct flow_graph *graph = &analysis->graph;
    uint32_t number = graph->loops.items[loop].header;
    const struct block *header = &graph->blocks.items[number];
    double entries = 0, turns = executions_of(analysis, header->first);
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        uint32_t from = graph->predecessors[header->first_predecessor + i];
        if (flow_graph_loop_has(graph, loop, from))
            continue;
        double way = traffic_between(analysis, from, number);
        entries += isnan(way) ? executions_of(analysis, graph->blocks.items[from].end - 1) : way;
    }
    return turns > 0 ? turns / fmax(entries, 1) : NAN;
}

struct cache_sizes caches_of(const struct profile *profile)
{
    struct cache_sizes caches = profile->properties.caches;
    caches.line = caches.line ? caches.line : TYPICAL_LINE;
    caches.levels[0] = caches.levels[0] ? caches.levels[0] : TYPICAL_LEVEL_1;
    caches.levels[1] = caches.levels[1] ? caches.levels[1] : TYPICAL_LEVEL_2;
    return caches;
}

bool may_be_slow(const struct code_analysis *analysis, uint32_t index, struct cache_sizes caches)
{
    const struct operation *operation = &analysis->operations[index];
    const struct instruction *instruction = analysis_instruction(analysis, index);
    const struct observed *observed = analysis->facts[index].observed;
    if (operation->effort == EFFORT_DIVIDE || operation->is_atomic || operation->verb == VERB_FENCE ||
        instruction->repeats || instruction->flow == FLOW_CALL)
        return true;
    if (!operation_accesses_memory(operation) || analysis->values.operands[index].is_on_stack)
        return false;
    if (!observed || observed->shared_line_count || isnan(observed->new_lines))
        return true;
    bool is_in_sequence = observed->has_stride && llabs(observed->stride) <= (long long)caches.line;
    return !is_in_sequence && observed->new_lines >= 0.25 &&
           (!observed->footprint || observed->footprint > caches.levels[1] / 2);
}
