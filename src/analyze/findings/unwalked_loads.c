/* Loads that look-ahead has no figures for, but whose samples pile up as only waits for memory do. */
#include "analyze/findings/cache_misses.h"
#include "analyze/findings/data_names.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/clock.h"

#include <math.h>

/* The hottest load must have the first of these parts of its loop's time. All the lookups must have the second. */
#define PART_OF_HOTTEST 0.4
#define PART_OF_LOOKUPS 0.9
/* A load that the second cache serves costs less than this many average instructions. */
#define COST_OF_A_MISS 80

enum { FEWEST_SAMPLES = 100, FEWEST_STEPS_OF_ONE_WALK = 100, MERGE_LIMIT = 16 };
/* In a shorter loop, any instruction may have that part. Nearer to a branch, the samples may be those of its misses. */
enum { SHORTEST_LOOP = 24, DISTANCE_FROM_BRANCH = 6 };
/* Another thread that runs for more than one part in this many may be taking the lines away. */
enum { RIVAL_DIVISOR = 4 };

/* What a value in a loop depends on. A lookup is a load at a computed index, or from what such a load gave. */
enum { ON_COUNTER = 1, ON_DATA = 2, ON_LOOKUP = 4, ON_EARLIER_TURN = 8 };

static bool is_unwalked_load(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *facts = &analysis->facts[index];
    const struct operation *operation = &analysis->operations[index];
    return operation->memory.reads && !operation->memory.writes && !operation->vector_bits &&
           operation->effort == EFFORT_SIMPLE && analysis_instruction(analysis, index)->flow == FLOW_NEXT &&
           !operands_of(analysis, index)->is_on_stack && !analysis_instruction(analysis, index)->repeats &&
           !(facts->observed && (!isnan(facts->observed->new_lines) || facts->observed->shared_line_count));
}

static struct finding *add_finding(struct finding_search *search, const struct code_analysis *analysis, uint32_t load,
                                   enum finding_kind kind)
{
    bool is_chained = kind == FINDING_POINTER_CHASING;
    struct finding *finding =
        finding_add(search, kind, CERTAINTY_LIKELY, is_chained ? "Pointer chasing" : "Scattered access");
    const char *name = data_name(search->arena, analysis, load);
    finding_locate_at(search, finding, analysis, load);
    finding_tell(search, finding, "One load%s%s has %s of the time of %s.", name ? " of " : "", name ? name : "",
                 text_share(search_unclaimed_share(search, analysis, load),
                            loop_time_and_runs(search, analysis, analysis_block(analysis, load)->loop).share)
                     .text,
                 analysis_block(analysis, load)->loop == NO_INDEX ? "its function, outside loops" : "its loop");
    finding->advice = is_chained ? POINTER_CHASING_ADVICE : SCATTERED_ACCESS_ADVICE;
    return finding;
}

/* The threads of other processes and runs are no rivals, but those that --thread leaves out may be. */
static bool has_one_busy_thread(const struct profile *profile)
{
    AUTO(map_free) struct map longest = {0};
    uint64_t selected = 0;
    vector_each (thread, &profile->threads.all) {
        uint64_t busiest = map_get(&longest, thread->pid, 0);
        if (busiest && thread->running >= busiest / RIVAL_DIVISOR)
            return false;
        /* A process that hardly ran has nothing to do with a finding. */
        if (!busiest && thread->running >= profile->threads.all.items->running / RIVAL_DIVISOR)
            map_set(&longest, thread->pid, 0, thread->running);
        selected += thread->running + thread->runnable;
    }
    return saturating_subtract(profile->threads.all_busy, selected) < selected / RIVAL_DIVISOR;
}

/* Returns how many of its function's other instructions take as long as one run of a load. */
static double cost_in_instructions(const struct finding_search *search, const struct code_analysis *analysis,
                                   uint32_t load)
{
    struct tally all = code_first_tally(analysis->decoded->code);
    double own = search_unclaimed_share(search, analysis, load), others = -executions_of(analysis, load);
    for (uint32_t i = 0; i < analysis->count; i++)
        others += executions_of(analysis, i);
    return own / executions_of(analysis, load) * others / (report_share(search->report, &all, 0) - own);
}

/* One walk may be unlike the rest of the run, so it gives no figures. It does explain samples that agree with it. */
static void judge_by_one_walk(struct finding_search *search, const struct code_analysis *analysis, uint32_t load,
                              const struct access_sums *sums)
{
    bool is_regular = false;
    for (size_t i = 0; i < STRIDE_CANDIDATES; i++)
        is_regular |= sums->strides[i].steps > 0;
    /* A walk that never comes back to a cache line cannot tell a footprint. */
    bool fits_cache = sums->footprint && sums->footprint <= caches_of(search->report->profile).levels[1];
    if (is_regular || fits_cache || sums->new_lines - sums->near_lines < MOSTLY * sums->steps ||
        !(cost_in_instructions(search, analysis, load) >= COST_OF_A_MISS) ||
        !has_one_busy_thread(search->report->profile))
        return;
    bool is_chained = sums->chained >= MOSTLY * sums->steps;
    struct finding *finding =
        add_finding(search, analysis, load, is_chained ? FINDING_POINTER_CHASING : FINDING_SCATTERED_ACCESS);
    finding_tell(search, finding,
                 "Look-ahead met it in one walk only. There it went to distant cache lines at no regular step%s.",
                 is_chained ? ", each at an address that an earlier load gave" : "");
    finding_tell_library(search, finding);
    finding_claim(search, finding, analysis, load);
}

struct tracing {
    const struct code_analysis *analysis;
    const uint8_t *known;
    uint32_t loop, merges[MERGE_LIMIT], merge_count;
};

/* The paths through a loop may each hand on a counter or an invariant, which then merges with itself. */
static uint8_t trace(struct tracing *tracing, struct value value, bool is_merged)
{
    const struct code_analysis *analysis = tracing->analysis;
    const struct flow_graph *graph = &analysis->graph;
    uint32_t definer = values_definer(&analysis->values, value), number = values_merge_block(&analysis->values, value);
    int64_t step;
    if (value.id <= VALUE_CONSTANT)
        return 0;
    if (values_step(&analysis->values, value, tracing->loop, &step))
        return step ? ON_COUNTER : 0;
    if (number == NO_INDEX)
        return definer != NO_INDEX && !is_merged && is_in_loop(analysis, definer, tracing->loop)
                   ? tracing->known[definer]
                   : ON_EARLIER_TURN;
    uint8_t dependence = is_merged && value.offset ? ON_COUNTER : 0;
    for (uint32_t i = 0; i < tracing->merge_count; i++)
        if (tracing->merges[i] == value.id)
            return dependence;
    if (tracing->merge_count == MERGE_LIMIT)
        return ON_EARLIER_TURN;
    tracing->merges[tracing->merge_count++] = value.id;
    const struct block *block = &graph->blocks.items[number];
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        dependence |=
            trace(tracing, values_incoming(&analysis->values, value, graph->predecessors[block->first_predecessor + i]),
                  true);
    return dependence;
}

static uint8_t dependence_of(const struct code_analysis *analysis, const uint8_t *known, uint32_t loop,
                             struct value value)
{
    return trace(&(struct tracing){.analysis = analysis, .known = known, .loop = loop}, value, false);
}

/* Returns what the result of each instruction of a loop depends on. */
static uint8_t *find_dependences(const struct code_analysis *analysis, uint32_t loop)
{
    uint8_t *known = memory_zeroed(analysis->count, sizeof *known);
    each_instruction_in (i, analysis, all_blocks(analysis)) {
        if (!is_in_loop(analysis, i, loop))
            continue;
        const struct operands *operands = operands_of(analysis, i);
        const struct value inputs[] = {operands->inputs[0], operands->inputs[1], operands->base, operands->index,
                                       operands->flags};
        for (size_t input = 0; input < COUNT_OF(inputs); input++)
            known[i] |= dependence_of(analysis, known, loop, inputs[input]);
        if (!analysis->operations[i].memory.reads)
            continue;
        known[i] |= known[i] ? ON_DATA : 0;
        known[i] |= dependence_of(analysis, known, loop, address_of(analysis, i).index) & ON_DATA ? ON_LOOKUP : 0;
    }
    return known;
}

static bool has_other_waits(const struct code_analysis *analysis, uint32_t loop)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct operation *operation = &analysis->operations[i];
        if (is_in_loop(analysis, i, loop) && !analysis->facts[i].is_slow_path &&
            (analysis_instruction(analysis, i)->flow == FLOW_CALL || operation->is_atomic ||
             operation->verb == VERB_FENCE || operation->effort == EFFORT_DIVIDE))
            return true;
    }
    return false;
}

/* A check that leads to a trap is never mispredicted, and so does not count as a branch. */
static uint32_t distance_from_branch(const struct code_analysis *analysis, uint32_t load)
{
    const struct block *block = analysis_block(analysis, load);
    while (block->first && block->predecessor_count == 1 &&
           block->dominator == analysis->facts[block->first - 1].block &&
           analysis->facts[block->first - 1].kinds & (NOTE_BIT(NOTE_UNCOMMON_TRAP) | NOTE_BIT(NOTE_RANGE_CHECK)))
        block = analysis_block(analysis, block->first - 1);
    return load - block->first;
}

/* The turns of such a loop overlap, so loads that the nearer caches serve hold nothing up. */
static void judge_by_samples(struct finding_search *search, const struct code_analysis *analysis, uint32_t load)
{
    const struct block *block = analysis_block(analysis, load);
    uint32_t length = 0;
    for (uint32_t i = 0; block->loop != NO_INDEX && i < analysis->count; i++)
        length += is_in_loop(analysis, i, block->loop) && !analysis->facts[i].is_slow_path;
    if (length < SHORTEST_LOOP || length > LONGEST_SHORT_LOOP ||
        distance_from_branch(analysis, load) < DISTANCE_FROM_BRANCH || has_other_waits(analysis, block->loop) ||
        !has_one_busy_thread(search->report->profile) || search->hidden_share > PART_OF_HOTTEST / 2)
        return;
    AUTO_FREE uint8_t *dependences = find_dependences(analysis, block->loop);
    AUTO(vector_free) VECTOR(uint32_t) lookups = {0};
    double share = 0, total = loop_time_and_runs(search, analysis, block->loop).share;
    for (uint32_t i = 0; i < analysis->count; i++)
        if ((dependences[i] & (ON_LOOKUP | ON_EARLIER_TURN)) == ON_LOOKUP && is_unwalked_load(analysis, i) &&
            search_unclaimed_share(search, analysis, i) > 0) {
            vector_push(&lookups, i);
            share += search_unclaimed_share(search, analysis, i);
        }
    if ((dependences[load] & (ON_LOOKUP | ON_EARLIER_TURN)) != ON_LOOKUP || share < PART_OF_LOOKUPS * total)
        return;
    struct finding *finding = add_finding(search, analysis, load, FINDING_SCATTERED_ACCESS);
    finding_tell(search, finding,
                 "Look-ahead did not see where it goes. But its address comes from a lookup in a table, and the %u "
                 "instructions of the loop have no other cause to wait.",
                 length);
    finding_tell_library(search, finding);
    vector_each (lookup, &lookups) {
        finding_claim(search, finding, analysis, *lookup);
        finding_mark_at(finding, analysis, *lookup);
    }
}

void find_unwalked_loads(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        vector_each (sampled, &analysis->decoded->sampled) {
            uint32_t load = sampled->instruction;
            if (!is_judged(analysis) || sampled->blamed->samples < FEWEST_SAMPLES ||
                !is_unwalked_load(analysis, load) ||
                search_unclaimed_share(search, analysis, load) <
                    PART_OF_HOTTEST * loop_time_and_runs(search, analysis, analysis_block(analysis, load)->loop).share)
                continue;
            const struct site_sums *site =
                observed_code_site(&analysis->decoded->code->observed, analysis_offset(analysis, load));
            if (site && site->accesses.steps >= (double)FEWEST_STEPS_OF_ONE_WALK)
                judge_by_one_walk(search, analysis, load, &site->accesses);
            else
                judge_by_samples(search, analysis, load);
        }
    }
}
