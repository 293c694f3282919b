#include "analyze/findings/surroundings.h"

#include "analyze/code/function_purposes.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/made_up_methods.h"
#include "analyze/findings/own_line.h"
#include "analyze/findings/stack_reader.h"
#include "base/file.h"

bool is_judged(const struct code_analysis *analysis)
{
    return analysis->has_values && function_purpose_of(analysis->decoded->code).time.kind == TIME_WORK;
}

struct time_and_runs loop_time_and_runs(const struct finding_search *search, const struct code_analysis *analysis,
                                        uint32_t loop)
{
    struct time_and_runs sums = {0};
    vector_each (sampled, &analysis->decoded->sampled)
        if (is_in_loop(analysis, sampled->instruction, loop))
            sums.share += report_share(search->report, sampled->blamed, 0);
    vector_each (block, &analysis->graph.blocks)
        if (block->loop == loop)
            sums.executions += executions_of(analysis, block->first) * (block->end - block->first);
    return sums;
}

double loop_unclaimed_share(const struct finding_search *search, const struct code_analysis *analysis, uint32_t loop)
{
    double share = 0;
    vector_each (sampled, &analysis->decoded->sampled)
        if (is_in_loop(analysis, sampled->instruction, loop))
            share += search_unclaimed_share(search, analysis, sampled->instruction);
    return share;
}

void finding_claim_loop(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                        uint32_t loop)
{
    vector_each (sampled, &analysis->decoded->sampled)
        if (is_in_loop(analysis, sampled->instruction, loop))
            finding_claim(search, finding, analysis, sampled->instruction);
}

uint32_t hottest_of_hottest_line(const struct finding_search *search, const struct code_analysis *analysis,
                                 const uint32_t *indexes, size_t count)
{
    uint32_t best = indexes[0];
    double most = 0;
    for (const uint32_t *index = indexes; index < indexes + count; index++) {
        double of_line = 0;
        for (const uint32_t *other = indexes; other < indexes + count; other++)
            if (index == other || line_frames_agree(analysis_frame(analysis, *index), analysis_frame(analysis, *other)))
                of_line += search_unclaimed_share(search, analysis, *other);
        if (of_line > most || (of_line >= most && search_unclaimed_share(search, analysis, *index) >
                                                      search_unclaimed_share(search, analysis, best))) {
            most = of_line;
            best = *index;
        }
    }
    return best;
}

void finding_locate(struct finding_search *search, struct finding *finding, const struct code *code, uint32_t offset)
{
    finding->place = (struct code_place){.code = code, .offset = offset};
    finding->line = own_line_find(search, finding->place);
    if (!line_is_programs_own(search, finding->line) && !search->report->profile->calls.has_stacks) {
        struct code_line caller = walked_caller_of(search, code);
        finding->line = caller.frame ? caller : finding->line;
    }
    finding_mark(finding, code, offset);
}

void finding_claim_function(struct finding_search *search, struct finding *finding,
                            const struct code_analysis *analysis)
{
    finding_locate_at(search, finding, analysis, analysis->decoded->sampled.items->instruction);
    vector_each (sampled, &analysis->decoded->sampled)
        finding_claim(search, finding, analysis, sampled->instruction);
}

bool is_invariant(const struct code_analysis *analysis, struct value value, uint32_t loop)
{
    int64_t step;
    return loop != NO_INDEX && values_step(&analysis->values, value, loop, &step) && !step;
}

void finding_tell_library(struct finding_search *search, struct finding *finding)
{
    const struct frame *inner = analysis_cache_frame_at(search->cache, finding->place.code, finding->place.offset);
    struct code_line line = finding->line;
    if (!own_line_among_inlined(search, line.code, line.frame).frame && !search->report->profile->calls.has_stacks)
        finding_tell(search, finding, "%s Record with -g to see which of your lines calls it.",
                     method_is_made_up(search, line) ? "The compiler may have made this method up."
                                                     : "This is a library's code.");
    if (inner->method == finding->line.frame->method)
        return;
    if (inner->file && inner->line)
        finding_tell(search, finding, "It is in %s (%s:%u), which this line calls.", inner->method,
                     path_base(inner->file), inner->line);
    else
        finding_tell(search, finding, "It is in %s, which this line calls.", inner->method);
}
