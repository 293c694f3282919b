/* What the rules for instructions ask about the code around one. */
#pragma once

#include "analyze/findings/search.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/observed/traffic.h"

#define MOSTLY 0.5

/* Tells whether it is the program's code or a library's, as opposed to the kernel's or the runtime's, with values. */
bool is_judged(const struct code_analysis *analysis);

/* Tells whether an instruction is in this very loop, which may be NO_INDEX, and not in one inside it. */
static inline bool is_in_loop(const struct code_analysis *analysis, uint32_t index, uint32_t loop)
{
    return analysis_block(analysis, index)->loop == loop;
}

/* The instructions of a longer loop are judged one by one, since they seldom have one cause. */
enum { LONGEST_SHORT_LOOP = 300 };

static inline bool is_short_loop(const struct hot_loop *loop)
{
    return loop && !loop->has_inner_loop && loop->instruction_count <= LONGEST_SHORT_LOOP;
}

struct time_and_runs {
    double share, executions;
};

/* Sums up the instructions for which is_in_loop holds. Claimed ones count too. */
struct time_and_runs loop_time_and_runs(const struct finding_search *search, const struct code_analysis *analysis,
                                        uint32_t loop);

double loop_unclaimed_share(const struct finding_search *search, const struct code_analysis *analysis, uint32_t loop);

void finding_claim_loop(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                        uint32_t loop);

/* Places a finding in a function, and claims all of that. */
void finding_claim_function(struct finding_search *search, struct finding *finding,
                            const struct code_analysis *analysis);

/* Returns the hottest instruction of the line that has most of some instructions' time, since C2 misfiles single ones.
 */
uint32_t hottest_of_hottest_line(const struct finding_search *search, const struct code_analysis *analysis,
                                 const uint32_t *indexes, size_t count);

/* Tells whether a value is the same on each turn of a loop. */
bool is_invariant(const struct code_analysis *analysis, struct value value, uint32_t loop);

/* Makes an instruction the finding's place, marks it, and finds the user's own line for it. */
void finding_locate(struct finding_search *search, struct finding *finding, const struct code *code, uint32_t offset);

static inline void finding_locate_at(struct finding_search *search, struct finding *finding,
                                     const struct code_analysis *analysis, uint32_t index)
{
    finding_locate(search, finding, analysis->decoded->code, analysis_offset(analysis, index));
}

static inline void finding_mark_at(struct finding *finding, const struct code_analysis *analysis, uint32_t index)
{
    finding_mark(finding, analysis->decoded->code, analysis_offset(analysis, index));
}

/* If the place is in a library, this adds evidence that says where, since the finding's line is its caller's. */
void finding_tell_library(struct finding_search *search, struct finding *finding);
