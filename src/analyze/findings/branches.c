/* Branches and jumps through tables that a predictor cannot learn. */
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/text.h"

#include <math.h>

/* A real predictor may learn this many outcomes by heart, which the model does not. */
enum { LEARNABLE_OUTCOMES = 16384 };
/* If the model misses less than this share of what a mere guess would, a real predictor may well learn the rest. */
#define PARTLY_LEARNT 0.7
/* The samples after a branch must be those of this many average instructions, or of more in either of those cases. */
#define PILE_UP 1.5
#define LEARNABLE_PILE_UP 2.5
#define PARTLY_LEARNT_PILE_UP 5

enum { FEEDING_DEPTH = 5 };

struct feeding {
    struct finding *finding; /* This is NULL when only the load is sought. */
    uint32_t load;
};

/* After a miss the processor starts afresh, so it also waits for what the next branch depends on. */
static void follow_input(struct finding_search *search, const struct code_analysis *analysis, uint32_t index, int depth,
                         struct feeding *feeding)
{
    const struct operands *operands = operands_of(analysis, index);
    const struct observed *observed = analysis->facts[index].observed;
    if (analysis->operations[index].memory.reads && !operands->is_on_stack && observed &&
        (feeding->load == NO_INDEX || observed->footprint > analysis->facts[feeding->load].observed->footprint))
        feeding->load = index;
    if (may_be_slow(analysis, index, caches_of(search->report->profile)))
        return;
    if (feeding->finding)
        finding_claim(search, feeding->finding, analysis, index);
    const struct value inputs[] = {operands->flags, operands->inputs[0], operands->inputs[1], operands->index};
    for (size_t i = 0; depth < FEEDING_DEPTH && i < COUNT_OF(inputs); i++) {
        uint32_t definer = values_definer(&analysis->values, inputs[i]);
        if (definer != NO_INDEX && is_in_loop(analysis, definer, analysis_block(analysis, index)->loop))
            follow_input(search, analysis, definer, depth + 1, feeding);
    }
}

/* Returns the size of the data that decides a branch if that is small enough to be learnt, and otherwise 0. */
static uint64_t learnable_data(struct finding_search *search, const struct code_analysis *analysis, uint32_t branch)
{
    struct feeding feeding = {.load = NO_INDEX};
    follow_input(search, analysis, branch, 0, &feeding);
    if (feeding.load == NO_INDEX)
        return 0;
    const struct observed *observed = analysis->facts[feeding.load].observed;
    uint64_t element = observed->has_stride ? analysis->operations[feeding.load].memory.size : sizeof(uint32_t);
    bool is_one_variable = observed->footprint <= sizeof(uint64_t);
    return !is_one_variable && observed->footprint < LEARNABLE_OUTCOMES * element ? observed->footprint : 0;
}

static bool leaves_loop(const struct code_analysis *analysis, uint32_t branch)
{
    const struct block *block = analysis_block(analysis, branch);
    for (int side = 0; side < 2 && block->loop != NO_INDEX; side++)
        if (block->successors[side] != NO_INDEX &&
            !flow_graph_loop_has(&analysis->graph, block->loop, block->successors[side]))
            return true;
    return false;
}

static void describe(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                     uint32_t branch)
{
    const struct observed *observed = outcomes_of(analysis, branch);
    double missed = 100 * observed->mispredicted;
    if (!is_branch(analysis, branch)) {
        finding->summary = "Unpredictable jump";
        finding->figures.targets = observed->targets;
        finding_tell(search, finding,
                     "It goes to %zu places with no pattern: about %.0f%% of its jumps are mispredicted.",
                     observed->targets.count, missed);
        finding->advice =
            "group the work by case, look the result up in a table, or join cases that follow each other.";
        return;
    }
    finding->figures.taken = observed->taken;
    finding->figures.mispredicted = observed->mispredicted;
    finding_tell(search, finding,
                 "It is taken %.0f%% of the time with no pattern: about %.0f%% of its outcomes are mispredicted.",
                 100 * observed->taken, missed);
    finding->advice = leaves_loop(analysis, branch)
                          ? "it ends a loop after a varying number of turns, so make that number regular, or handle "
                            "several elements at once without a branch."
                          : "sort or partition the data by this condition, or compute the result without a branch, as "
                            "with a mask, a table, or min and max.";
}

static bool follows(const struct instruction_samples *sampled, uint32_t branch)
{
    return sampled->missed_branch == branch + 1;
}

static void add_branch(struct finding_search *search, const struct code_analysis *analysis, uint32_t branch)
{
    const struct observed *observed = outcomes_of(analysis, branch);
    double after = 0;
    vector_each (sampled, &analysis->decoded->sampled)
        after += follows(sampled, branch) ? report_share(search->report, sampled->samples, 0) : 0;
    if (!(after > 0) || (is_branch(analysis, branch) ? isnan(observed->taken) : observed->targets.count < 2))
        return;
    struct time_and_runs around = loop_time_and_runs(search, analysis, analysis_block(analysis, branch)->loop);
    double pile_up = after / (double)observed->executions / (around.share / around.executions);
    uint64_t learnable = learnable_data(search, analysis, branch);
    double odds =
        is_branch(analysis, branch) ? fmin(observed->taken, 1 - observed->taken) : 1 - observed->targets.items->share;
    bool is_partly_learnt = observed->mispredicted < PARTLY_LEARNT * odds;
    if ((is_partly_learnt && learnable) || pile_up < (is_partly_learnt ? PARTLY_LEARNT_PILE_UP
                                                      : learnable      ? LEARNABLE_PILE_UP
                                                                       : PILE_UP))
        return;
    struct finding *finding =
        finding_add(search, FINDING_UNPREDICTABLE_BRANCH,
                    learnable || observed->withheld ? CERTAINTY_LIKELY : CERTAINTY_SHOWN, "Unpredictable branch");
    finding_locate_at(search, finding, analysis, branch);
    vector_each (sampled, &analysis->decoded->sampled)
        if (follows(sampled, branch))
            finding_claim(search, finding, analysis, sampled->culprit);
    follow_input(search, analysis, branch, 0, &(struct feeding){.finding = finding, .load = NO_INDEX});
    describe(search, finding, analysis, branch);
    finding_tell(
        search, finding,
        "Samples pile up just after it, as they do after a miss: it costs %.1f times an average instruction here.",
        pile_up);
    if (learnable)
        finding_tell(search, finding, "It depends on only %s of data, which some processors can learn by heart.",
                     text_size(learnable).text);
    finding_tell_library(search, finding);
}

void find_unpredictable_branches(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        for (size_t i = 0; is_judged(analysis) && i < analysis->graph.blocks.count; i++) {
            uint32_t last = analysis->graph.blocks.items[i].end - 1;
            const struct observed *observed = outcomes_of(analysis, last);
            if (observed && observed->mispredicted >= UNPREDICTABLE_SHARE &&
                analysis_instruction(analysis, last)->flow != FLOW_CALL)
                add_branch(search, analysis, last);
        }
    }
}
