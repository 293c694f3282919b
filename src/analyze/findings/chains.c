/* Loops in which each turn waits for the one before. */
#include "analyze/findings/data_names.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/text.h"

#include <math.h>

/* The chain must take this many times as long as the rest of a turn. */
#define DOMINANCE 1.9
/* A chain of fewer cycles for each element is a plain sum of integers, which needs vectors and no other order. */
#define FEWEST_CYCLES_AN_ELEMENT 1.5
/* A chain of fewer cycles in all its turns overlaps with what comes after its loop. */
#define FEWEST_CYCLES 100
/* A search with fewer steps, as of a hash table's bucket, has little to gain. */
#define FEWEST_STEPS 3
/* A loop waits for other causes if more than this share of it is claimed, or is on accesses that may miss. */
#define MOST_CLAIMED 0.3

struct links {
    uint32_t hottest, loads, additions, others;
    double share;
};

static struct links links_of(const struct finding_search *search, const struct code_analysis *analysis, uint32_t loop)
{
    struct links links = {.hottest = NO_INDEX};
    double most = -1;
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (!analysis->facts[i].is_in_chain || !is_in_loop(analysis, i, loop))
            continue;
        const struct operation *operation = &analysis->operations[i];
        const struct observed *observed = analysis->facts[i].observed;
        double share = search_unclaimed_share(search, analysis, i);
        links.loads += observed && observed->chained >= MOSTLY;
        links.additions += operation->effort == EFFORT_FLOAT_ADD;
        links.others +=
            operation->effort != EFFORT_FLOAT_ADD && operation->verb != VERB_COPY && operation->verb != VERB_STORE;
        links.share += share;
        links.hottest = share > most ? i : links.hottest;
        most = fmax(most, share);
    }
    return links;
}

/* Where it is not known how often a loop is unrolled, each load that moves on counts as an element. */
static uint32_t elements_of(const struct code_analysis *analysis, uint32_t number)
{
    uint32_t loads = 0;
    for (uint32_t i = 0; i < analysis->count; i++)
        loads += is_in_loop(analysis, i, number) && analysis->operations[i].memory.reads &&
                 !(is_invariant(analysis, operands_of(analysis, i)->base, number) &&
                   is_invariant(analysis, operands_of(analysis, i)->index, number));
    return analysis->loops[number].unroll ? analysis->loops[number].unroll : loads;
}

static const char *advice_for(const struct code_analysis *analysis, struct links links)
{
    if (links.loads)
        return "keep the elements in an array, or follow several chains in one loop.";
    if (!links.additions || links.others)
        return "take work out of the chain, or handle several independent series in one loop. A sum or a hash can be "
               "kept in several parts, which are combined at the end.";
    return code_is_hotspots(analysis->decoded->code)
               ? "keep several partial results and combine them at the end. The JIT may not reorder floating point for "
                 "you, since that changes the rounding."
               : "keep several partial results and combine them at the end, or let the compiler reorder floating "
                 "point, if the rounding may change.";
}

static void judge_chain(struct finding_search *search, const struct code_analysis *analysis, uint32_t number)
{
    const struct hot_loop *loop = &analysis->loops[number];
    const struct carried_chain *chain = &loop->chain;
    struct links links = links_of(search, analysis, number);
    if (chain->cycles < DOMINANCE * chain->other_cycles ||
        chain->cycles < FEWEST_CYCLES_AN_ELEMENT * elements_of(analysis, number) || links.hottest == NO_INDEX ||
        analysis->operations[links.hottest].is_atomic || turns_of(analysis, number) * chain->cycles < FEWEST_CYCLES)
        return;
    double total = report_share(search->report, loop->tally, 0);
    struct finding *finding =
        finding_add(search, FINDING_DEPENDENCY_CHAIN,
                    loop->observed && links.share >= MOSTLY * total ? CERTAINTY_SHOWN : CERTAINTY_LIKELY,
                    links.loads ? "Chain of dependent loads" : "Dependency chain");
    finding_locate_at(search, finding, analysis, links.hottest);
    finding->figures.chain = *chain;
    finding_claim_loop(search, finding, analysis, number);
    finding_tell(search, finding,
                 "Each turn waits for the one before, through %u instruction%s that need%s about %.3g cycles. Without "
                 "that, a turn would need about %.2g.",
                 chain->instruction_count, plural(chain->instruction_count), chain->instruction_count == 1 ? "s" : "",
                 chain->cycles, chain->other_cycles);
    finding_tell(search, finding, "The chain has %s of the loop's samples, and is marked in the listing.",
                 text_share(links.share, total).text);
    if (loop->mca.processor)
        finding_tell(search, finding, "For %s, llvm-mca gives %.3g cycles a turn, set by %s.", loop->mca.processor,
                     loop->mca.cycles, loop->mca.limit);
    finding_tell_library(search, finding);
    finding->advice = advice_for(analysis, links);
}

/* C2 may file a load under any line. That line is sure if its bytecode names the very field. */
static bool has_sure_line(const struct code_analysis *analysis, uint32_t index)
{
    const struct line_frame *frame = analysis_frame(analysis, index);
    const char *field = analysis->facts[index].subject;
    return frame && frame->detail && field && text_starts_with(frame->detail, field);
}

static bool is_better_link(const struct code_analysis *analysis, uint32_t index, uint32_t other)
{
    if (other == NO_INDEX || has_sure_line(analysis, index) != has_sure_line(analysis, other))
        return other == NO_INDEX || has_sure_line(analysis, index);
    return executions_of(analysis, index) > executions_of(analysis, other);
}

/* A search of a tree chooses its way with branches, so no one path carries its chain. Its samples show it. */
static void judge_search(struct finding_search *search, const struct code_analysis *analysis, uint32_t number)
{
    uint32_t link = NO_INDEX;
    double waits = 0, total = report_share(search->report, analysis->loops[number].tally, 0);
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct observed *observed = is_in_loop(analysis, i, number) ? analysis->facts[i].observed : NULL;
        if (!observed || observed->has_stride || !(observed->after_load >= MOSTLY) || observed->new_lines < MOSTLY)
            continue;
        waits += search_unclaimed_share(search, analysis, i);
        if (observed->chained >= MOSTLY && is_better_link(analysis, i, link))
            link = i;
    }
    if (link == NO_INDEX || !(total > 0) || waits < MOSTLY * total || !(turns_of(analysis, number) >= FEWEST_STEPS))
        return;
    const char *name = data_name(search->arena, analysis, link);
    struct finding *finding =
        finding_add(search, FINDING_DEPENDENCY_CHAIN, CERTAINTY_LIKELY, "Chain of dependent loads");
    finding_locate_at(search, finding, analysis, link);
    finding_claim_loop(search, finding, analysis, number);
    finding_tell(
        search, finding,
        "Each turn follows %s, and must load that before it can start. Such loads have %s of the loop's samples.",
        name ? name : "a pointer", text_share(waits, total).text);
    finding_tell_library(search, finding);
    finding->advice = "use a structure that needs fewer steps to reach an element, such as a hash table or an array.";
}

static bool is_unexplained(const struct finding_search *search, const struct code_analysis *analysis, uint32_t number)
{
    double total = report_share(search->report, analysis->loops[number].tally, 0);
    double unexplained = 0;
    vector_each (sampled, &analysis->decoded->sampled)
        if (is_in_loop(analysis, sampled->instruction, number) &&
            !may_be_slow(analysis, sampled->instruction, caches_of(search->report->profile)))
            unexplained += search_unclaimed_share(search, analysis, sampled->instruction);
    return total > 0 && unexplained >= (1 - MOST_CLAIMED) * total;
}

void find_dependency_chains(struct finding_search *search)
{
    vector_each (hot, &search->hot)
        for (uint32_t i = 0; is_judged(*hot) && i < (*hot)->graph.loops.count; i++) {
            if ((*hot)->loops[i].chain.instruction_count && is_unexplained(search, *hot, i))
                judge_chain(search, *hot, i);
            judge_search(search, *hot, i);
        }
}
