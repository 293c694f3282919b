#include "analyze/observed/observed_instructions.h"

#include <math.h>

#define MOST_ERROR 0.12
#define MOST_DOUBTFUL 0.2
/* Walks that all end at one place see what comes just before it too often, and what comes after it too seldom. */
#define MOST_IN_CUT_WALKS 0.12
#define MOST_ERROR_OF_MISSES 0.04
#define REGULAR_SHARE 0.7
#define SMALLEST_TARGET 0.005

enum { FEWEST_OUTCOMES = 100, FEWEST_JUDGED = 200, FEWEST_ACCESSES = 32, FEWEST_SHARINGS = 2 };
/* A way with this many samples is really taken, even if that is once in so many times. */
enum { SAMPLES_THAT_PROVE = 10, RAREST_SAMPLED_WAY = 2000, SAMPLED_WAY_DIVISOR = 10 };

static uint64_t samples_of_block(const struct code_analysis *analysis, uint32_t number)
{
    uint64_t samples = 0;
    const struct block *block = &analysis->graph.blocks.items[number];
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct instruction_samples *sampled = decoded_code_samples(analysis->decoded, i);
        samples += sampled ? sampled->samples->samples : 0;
    }
    return samples;
}

/* Walks read memory late, and so may keep to one way of a branch where the samples show that the program takes both. */
static bool is_refuted(const struct code_analysis *analysis, uint32_t index, const struct site_sums *site)
{
    const struct block *block = analysis_block(analysis, index);
    for (int is_taken = 0; is_taken < 2 && analysis->decoded->event_count; is_taken++) {
        uint32_t way = block->successors[is_taken];
        uint64_t count = is_taken ? site->taken : site->outcomes - site->taken;
        if (way == NO_INDEX || analysis->graph.blocks.items[way].predecessor_count != 1 ||
            analysis->graph.blocks.items[way].loop != block->loop || count > site->outcomes / RAREST_SAMPLED_WAY)
            continue;
        uint64_t samples = samples_of_block(analysis, way);
        if (samples >= SAMPLES_THAT_PROVE &&
            samples * SAMPLED_WAY_DIVISOR >= code_first_tally(analysis->decoded->code).samples)
            return true;
    }
    return false;
}

/* Walks may agree by chance, so the error is never below that of independent outcomes. */
static struct measured_ratio share_of(const struct walk_ratio *parts, const struct walk_ratio *wholes, uint64_t count)
{
    struct measured_ratio estimate = walk_ratio_estimate(parts, wholes);
    estimate.error = fmax(estimate.error, sqrt(estimate.value * (1 - estimate.value) / (double)count));
    return estimate.error <= MOST_ERROR ? estimate : (struct measured_ratio){.value = NAN, .error = NAN};
}

static int greatest_first(const void *left, const void *right)
{
    const struct named_share *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    return strcmp(a->name, b->name);
}

static struct share_list list_shares(const struct site_sums *site, bool of_receivers, struct arena *arena)
{
    AUTO(vector_free) VECTOR(struct named_share) shares = {0};
    double total = 0;
    vector_each (target, &site->targets) {
        const char *name = of_receivers ? target->receiver : target->name ? target->name : "[unknown]";
        struct measured_ratio share = share_of(&target->share, &site->taken_share, site->outcomes);
        if (isnan(share.value))
            return (struct share_list){0};
        size_t at = 0;
        while (at < shares.count && shares.items[at].name != name)
            at++;
        if (name && at == shares.count)
            vector_push(&shares, {.name = name});
        if (name) {
            shares.items[at].share += share.value;
            shares.items[at].error = hypot(shares.items[at].error, share.error);
        }
        total += share.value;
    }
    vector_each (each, &shares)
        each->share /= fmax(total, 1);
    vector_sort(&shares, greatest_first);
    shares.count = vector_partition(&shares, each, each->share >= SMALLEST_TARGET);
    return (struct share_list){
        .items = shares.count ? arena_copy(arena, shares.items, shares.count * sizeof *shares.items) : NULL,
        .count = shares.count};
}

static void add_outcomes(const struct code_analysis *analysis, uint32_t index, const struct site_sums *site,
                         struct observed *observed, struct arena *arena)
{
    bool is_branch = analysis_instruction(analysis, index)->flow == FLOW_BRANCH;
    if (site->outcomes < FEWEST_OUTCOMES)
        return;
    if (is_branch && (site->doubtful > MOST_DOUBTFUL * site->weighted_outcomes || is_refuted(analysis, index, site)))
        observed->withheld = WITHHELD_FOR_DATA;
    else if (site->cut_walks > 1 && site->in_cut_walks > MOST_IN_CUT_WALKS * site->weighted_outcomes)
        observed->withheld = WITHHELD_FOR_CUTS;
    /* Data that has been sorted since is more regular than it was, so many misses on it still mean something. */
    if (observed->withheld == WITHHELD_FOR_DATA &&
        !(site->missed_share.even.parts >= UNPREDICTABLE_SHARE * site->missed_share.even.wholes && site->judged))
        return;
    if (observed->withheld) {
        struct observed *rough = arena_copy(arena, observed, sizeof *observed);
        observed->rough = rough;
        observed = rough;
    }
    struct measured_ratio missed = share_of(&site->missed_share, &site->missed_share, site->judged);
    if (site->judged >= FEWEST_JUDGED && missed.error <= MOST_ERROR_OF_MISSES)
        observed->mispredicted = missed.value;
    if (is_branch) {
        struct measured_ratio taken = share_of(&site->taken_share, &site->taken_share, site->outcomes);
        observed->taken = taken.value;
        observed->taken_error = taken.error;
    } else {
        observed->targets = list_shares(site, false, arena);
        observed->receivers = list_shares(site, true, arena);
    }
}

static void add_accesses(const struct access_sums *sums, struct observed *observed)
{
    if (sums->count < FEWEST_ACCESSES || sums->walks < 2 || !(sums->steps > 0))
        return;
    for (const struct stride_sums *stride = sums->strides; stride < sums->strides + STRIDE_CANDIDATES; stride++)
        if (stride->steps >= REGULAR_SHARE * sums->steps) {
            observed->has_stride = true;
            observed->stride = stride->stride;
        }
    observed->footprint = sums->footprint;
    observed->new_lines = sums->new_lines / sums->steps;
    observed->far_lines = (sums->new_lines - sums->near_lines) / sums->steps;
    observed->after_load = sums->after_load / sums->steps;
    observed->chained = sums->chained / sums->steps;
}

static void add_sharings(const struct site_sums *site, struct observed *observed, struct arena *arena)
{
    struct shared_line *lines = site->sharings.count ? arena_zeroed(arena, site->sharings.count, sizeof *lines) : NULL;
    vector_each (sums, &site->sharings)
        if (sums->count >= FEWEST_SHARINGS)
            lines[observed->shared_line_count++] = (struct shared_line){
                .sums = *sums,
                .is_false = !(sums->written_bytes & (sums->other_read_bytes | sums->other_written_bytes)) &&
                            !(sums->other_written_bytes & sums->read_bytes)};
    observed->shared_lines = lines;
}

void observed_instructions_find(struct code_analysis *analysis, struct arena *arena)
{
    const struct code *code = analysis->decoded->code;
    const disassembly *instructions = &analysis->decoded->instructions;
    if (!code->observed.runs.count || code->missing)
        return;
    AUTO_FREE uint64_t *changes = memory_zeroed(analysis->count + 1, sizeof *changes);
    vector_each (run, &code->observed.runs) {
        changes[disassembly_find(instructions, run->start)] += run->count;
        changes[disassembly_find(instructions, run->end)] -= run->count;
    }
    uint64_t executions = 0;
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (!(executions += changes[i]))
            continue;
        struct observed observed = {.executions = executions,
                                    .taken = NAN,
                                    .taken_error = NAN,
                                    .mispredicted = NAN,
                                    .new_lines = NAN,
                                    .after_load = NAN,
                                    .chained = NAN};
        const struct site_sums *site = observed_code_site(&code->observed, instructions->items[i].offset);
        if (site) {
            add_outcomes(analysis, i, site, &observed, arena);
            add_accesses(&site->accesses, &observed);
            add_sharings(site, &observed, arena);
        }
        analysis->facts[i].observed = arena_copy(arena, &observed, sizeof observed);
    }
}
