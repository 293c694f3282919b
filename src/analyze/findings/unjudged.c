#include "analyze/findings/unjudged.h"

#include "analyze/code/function_purposes.h"
#include "analyze/findings/surroundings.h"

#include <math.h>

static bool lacks_figures(const struct code_analysis *analysis, uint32_t index)
{
    const struct observed *observed = analysis->facts[index].observed;
    return !observed || (operation_accesses_memory(&analysis->operations[index]) && isnan(observed->new_lines) &&
                         !operands_of(analysis, index)->is_on_stack && !analysis_instruction(analysis, index)->repeats);
}

static double unjudged_in(const struct finding_search *search, const struct code_analysis *analysis)
{
    AUTO(map_free) struct map doubtful_loops = {0};
    vector_each (block, &analysis->graph.blocks) {
        const struct observed *last = analysis->facts[block->end - 1].observed;
        if (last && last->withheld && !last->rough)
            map_set(&doubtful_loops, block->loop, 0, 1);
    }
    double share = 0;
    vector_each (sampled, &analysis->decoded->sampled)
        if (lacks_figures(analysis, sampled->instruction) ||
            map_get(&doubtful_loops, analysis_block(analysis, sampled->instruction)->loop, 0))
            share += search_unclaimed_share(search, analysis, sampled->instruction);
    return share;
}

double unjudged_share(const struct finding_search *search)
{
    double share = 0;
    vector_each (code, &search->report->profile->codes) {
        struct tally all = code_first_tally(*code);
        if (!all.samples || function_purpose_of(*code).time.kind != TIME_WORK)
            continue;
        const struct code_analysis *analysis = search_analysis(search, *code);
        share +=
            analysis && is_judged(analysis) ? unjudged_in(search, analysis) : report_share(search->report, &all, 0);
    }
    return share;
}
