#include "analyze/findings/counter_evidence.h"

#include "analyze/findings/surroundings.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>

/* The limits below are too wide for the true clock rate to matter. */
#define CYCLES_PER_NANOSECOND 3.0
/* An event without samples in some code may still have occurred there for this many periods. */
#define UNSEEN_PERIODS 3.0

enum { FEWEST_SUPPORTING_SAMPLES = 15 };

#define KIND(kind) (1U << (kind))
#define CACHE_KINDS (KIND(FINDING_STRIDED_ACCESS) | KIND(FINDING_SCATTERED_ACCESS) | KIND(FINDING_POINTER_CHASING))
#define SHARING_KINDS (KIND(FINDING_FALSE_SHARING) | KIND(FINDING_TRUE_SHARING))
/* These are shown by which instructions have the time. */
#define KINDS_OF_INSTRUCTIONS                                                                                          \
    (CACHE_KINDS | SHARING_KINDS | KIND(FINDING_UNPREDICTABLE_BRANCH) | KIND(FINDING_DIVISION))

enum miss { MISS_OF_BRANCH, MISS_OF_FIRST_CACHE, MISS_OF_OUTER_CACHE };

/* The limits are in the finding's cycles for each miss. A branch's miss costs about 20, and a cache's up to 400. */
static const struct miss_kind {
    const char *const *globs;
    enum miss miss;
    unsigned supported_kinds, opposed_kinds;
    double supports_below, doubts_above, refutes_above;
} miss_kinds[] = {
    {.globs = TEXT_LIST("*branch-misses*", "*br_misp_retired.all_branches*", "*br_mis_pred*"),
     .miss = MISS_OF_BRANCH,
     .supported_kinds = KIND(FINDING_UNPREDICTABLE_BRANCH) | KIND(FINDING_MEGAMORPHIC_CALL),
     .opposed_kinds = KIND(FINDING_UNPREDICTABLE_BRANCH),
     .supports_below = 150,
     .doubts_above = 500,
     .refutes_above = 2500},
    {.globs = TEXT_LIST("*l1-dcache-load-misses*", "*mem_load_retired.l1_miss*", "*l1d_cache_refill*"),
     .miss = MISS_OF_FIRST_CACHE,
     .supported_kinds = CACHE_KINDS | SHARING_KINDS,
     .opposed_kinds = CACHE_KINDS,
     .supports_below = 600,
     .doubts_above = 2000,
     .refutes_above = 10000},
    /* Which level cache-misses means depends on the processor, and an access may be slow without missing the last. */
    {.globs =
         TEXT_LIST("*cache-misses*", "*llc-load-misses*", "*mem_load_retired.l2_miss*", "*mem_load_retired.l3_miss*"),
     .miss = MISS_OF_OUTER_CACHE,
     .supported_kinds = CACHE_KINDS | SHARING_KINDS,
     .opposed_kinds = CACHE_KINDS,
     .supports_below = 1000,
     .doubts_above = 5000,
     .refutes_above = INFINITY},
};

struct weighing {
    struct finding_search *search;
    struct finding *finding;
    const struct code_analysis *analysis;
    uint32_t instruction; /* This is the finding's place. */
    double cycles;        /* The finding's share comes to this many. */
};

struct misses {
    struct tally marked, in_loop, in_function;
    bool may_have_left; /* Skid may have carried some of them out of the function. */
};

static const struct miss_kind *miss_kind_of(const struct profile_event *event)
{
    AUTO_FREE char *name = string_copy(event->name);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(miss_kinds) && !strstr(name, "icache"); i++)
        if (text_matches_any(miss_kinds[i].globs, name))
            return &miss_kinds[i];
    return NULL;
}

static bool is_marked(const struct weighing *weighing, uint32_t index)
{
    vector_each (mark, &weighing->finding->marks)
        if (mark->code == weighing->finding->place.code && mark->offset == analysis_offset(weighing->analysis, index))
            return true;
    return false;
}

static struct misses misses_of(const struct weighing *weighing, size_t event)
{
    const struct code_analysis *analysis = weighing->analysis;
    uint32_t loop = analysis_block(analysis, weighing->instruction)->loop;
    struct misses misses = {.may_have_left = loop == NO_INDEX};
    vector_each (sampled, &analysis->decoded->sampled) {
        tally_add(&misses.in_function, sampled->blamed[event]);
        if (loop == NO_INDEX || is_in_loop(analysis, sampled->instruction, loop))
            tally_add(&misses.in_loop, sampled->blamed[event]);
        /* A comparison that is fused with its branch may get the branch's samples. */
        uint32_t next = sampled->instruction + 1;
        if (is_marked(weighing, sampled->instruction) ||
            (next < analysis->count && is_branch(analysis, next) && is_marked(weighing, next)))
            tally_add(&misses.marked, sampled->blamed[event]);
    }
    for (uint32_t i = 0; i < analysis->count; i++)
        misses.may_have_left |= analysis_instruction(analysis, i)->flow == FLOW_CALL && is_in_loop(analysis, i, loop);
    return misses;
}

static bool support(const struct weighing *weighing, size_t index, const struct miss_kind *kind, struct misses misses)
{
    const struct profile_event *event = &weighing->search->report->profile->events.items[index];
    bool is_exact = profile_event_precision(event) == PRECISION_EXACT;
    struct tally tally = is_exact ? misses.marked : misses.in_loop;
    if (tally.samples < FEWEST_SUPPORTING_SAMPLES || weighing->cycles > kind->supports_below * (double)tally.weight)
        return false;
    bool has_loop = analysis_block(weighing->analysis, weighing->instruction)->loop != NO_INDEX;
    finding_tell(weighing->search, weighing->finding,
                 "The counters agree: %s of %s are %s, one in about %.0f cycles of this time.",
                 text_share((double)tally.weight, (double)event->total.weight).text, event->name,
                 is_exact   ? "at this very place"
                 : has_loop ? "in this loop"
                            : "in this function",
                 fmax(weighing->cycles / (double)tally.weight, 1));
    /* A miss does not tell that threads share the line, nor why a call was not inlined. */
    if (is_exact && kind->opposed_kinds & KIND(weighing->finding->kind))
        weighing->finding->certainty = CERTAINTY_SHOWN;
    return true;
}

/* Few samples prove that there were few misses only if the event would have seen them. */
static bool can_oppose(const struct weighing *weighing, const struct profile_event *event, const struct miss_kind *kind)
{
    if (!event->unfiltered.samples || profile_event_lost_share(event) > 1.0 / 3 || event->throttles ||
        event->flags & (EVENT_NO_USER | EVENT_ON_SOME_CORES) || !(kind->opposed_kinds & KIND(weighing->finding->kind)))
        return false;
    /* An import may lack the periods, and nothing tells for how long its events had a counter. */
    if (profile_event_running_share(event) <= 0)
        return false;
    if (kind->miss == MISS_OF_BRANCH)
        return true;
    const struct observed *observed = weighing->analysis->facts[weighing->instruction].observed;
    struct cache_sizes caches = caches_of(weighing->search->report->profile);
    return weighing->analysis->operations[weighing->instruction].memory.reads &&
           (kind->miss == MISS_OF_FIRST_CACHE ||
            (observed && observed->footprint > 2 * MAX(caches.levels[1], caches.levels[2])));
}

static void oppose(const struct weighing *weighing, const struct profile_event *event, const struct miss_kind *kind,
                   struct misses misses)
{
    bool is_exact = profile_event_precision(event) == PRECISION_EXACT;
    struct tally most = is_exact && kind->miss == MISS_OF_BRANCH ? misses.marked
                        : is_exact || !misses.may_have_left      ? misses.in_function
                                                                 : event->total;
    double period = (double)event->unfiltered.weight / (double)event->unfiltered.samples;
    double for_losses = 1 / (1 - profile_event_lost_share(event));
    double cycles_each = weighing->cycles / (for_losses * (double)most.weight + UNSEEN_PERIODS * period);
    if (cycles_each > kind->refutes_above) {
        finding_withdraw(weighing->search, weighing->finding, weighing->analysis);
    } else if (cycles_each > kind->doubts_above) {
        weighing->finding->certainty = CERTAINTY_LIKELY;
        finding_tell(
            weighing->search, weighing->finding,
            "The counters disagree: %s has at most one in %s cycles here, which is too few to explain the time.",
            event->name, text_count((uint64_t)fmin(cycles_each, 1e18)).text);
    }
}

void counter_evidence_weigh(struct finding_search *search, struct finding *finding)
{
    const struct profile *profile = search->report->profile;
    const struct profile_event *first = profile->events.items;
    const struct code_analysis *analysis = search_analysis(search, finding->place.code);
    if (!search->has_cpu_time || !analysis || !is_judged(analysis))
        return;
    if (profile_event_hides_cause(first) && KINDS_OF_INSTRUCTIONS & KIND(finding->kind)) {
        finding->certainty = CERTAINTY_LIKELY;
        finding_tell(search, finding, "The samples of %s do not tell which instruction the processor waited for.",
                     first->name);
    }
    struct weighing weighing = {.search = search,
                                .finding = finding,
                                .analysis = analysis,
                                .instruction =
                                    (uint32_t)disassembly_find(&analysis->decoded->instructions, finding->place.offset),
                                .cycles = finding->share * (double)first->total.weight *
                                          (first->flags & EVENT_IS_TIME ? CYCLES_PER_NANOSECOND : 1)};
    for (size_t i = 1; i < profile->events.count && finding->share > 0; i++) {
        const struct profile_event *event = &profile->events.items[i];
        const struct miss_kind *kind = miss_kind_of(event);
        if (!kind || !(kind->supported_kinds & KIND(finding->kind)))
            continue;
        struct misses misses = misses_of(&weighing, i);
        if (!support(&weighing, i, kind, misses) && can_oppose(&weighing, event, kind))
            oppose(&weighing, event, kind, misses);
    }
}
