#include "analyze/loops/usual_turn.h"

#include "analyze/observed/traffic.h"

#include <math.h>

#define RAREST_CHOICE 0.01

static bool stays(const struct code_analysis *analysis, uint32_t loop, uint32_t block)
{
    return block != NO_INDEX && analysis->graph.blocks.items[block].loop == loop &&
           !analysis->facts[analysis->graph.blocks.items[block].first].is_slow_path;
}

static uint32_t next_block(const struct code_analysis *analysis, uint32_t loop, const struct block *block,
                           struct usual_turn *turn)
{
    bool falls = stays(analysis, loop, block->successors[0]), jumps = stays(analysis, loop, block->successors[1]);
    if (!falls || !jumps)
        return falls || jumps ? block->successors[jumps] : NO_INDEX;
    const struct observed *observed = outcomes_of(analysis, block->end - 1);
    if (!observed || isnan(observed->taken))
        return NO_INDEX;
    turn->has_choice |= fmin(observed->taken, 1 - observed->taken) >= RAREST_CHOICE;
    return block->successors[observed->taken > 0.5];
}

struct usual_turn usual_turn_find(const struct code_analysis *analysis, uint32_t loop)
{
    const struct flow_graph *graph = &analysis->graph;
    struct usual_turn turn = {0};
    uint32_t header = graph->loops.items[loop].header, at = header;
    do {
        const struct block *block = &graph->blocks.items[at];
        for (uint32_t i = block->first; i < block->end; i++) {
            turn.has_call |= analysis_instruction(analysis, i)->flow == FLOW_CALL;
            if (!analysis_instruction(analysis, i)->is_padding)
                vector_push(&turn.instructions, i);
        }
        at = next_block(analysis, loop, block, &turn);
        /* Only the jump back may lead to an earlier block, unless the loop is tangled. */
        if (at != NO_INDEX && at != header && graph->blocks.items[at].rank <= block->rank)
            at = NO_INDEX;
    } while (at != NO_INDEX && at != header);
    if (at == NO_INDEX)
        usual_turn_free(&turn);
    return turn;
}
