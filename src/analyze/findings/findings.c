#include "analyze/findings/findings.h"

#include "analyze/cache/code_standing.h"
#include "analyze/findings/counter_evidence.h"
#include "analyze/findings/kernel_entries.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/unjudged.h"
#include "base/text.h"
#include "recording/event_traits.h"

#define NOTABLE_UNJUDGED_SHARE 0.2

enum { FEWEST_SAMPLES = 100, FEWEST_SAMPLES_OF_FINDING = 15 };

/*
 * What the first event must be for a rule to apply. Most loops could be made faster somehow, which is no news beside
 * threads that wait. So the last basis needs CPU time, and that no such finding has NOTABLE_WAITING.
 */
enum rule_basis { ON_CPU_TIME, ON_ANY_EVENT, ON_BUSY_THREADS };
#define NOTABLE_WAITING 0.2

/* A cause comes before its symptoms, since an instruction's time goes to the first finding that claims it. */
static const struct {
    finding_rule *find;
    enum rule_basis basis;
} rules[] = {
    {.find = find_lock_contention, .basis = ON_ANY_EVENT},
    {.find = find_waiting, .basis = ON_ANY_EVENT},
    {.find = find_deoptimisations},
    {.find = find_code_not_compiled},
    {.find = find_exceptions},
    {.find = find_allocation_or_gc},
    {.find = find_page_faults, .basis = ON_ANY_EVENT},
    {.find = find_system_calls, .basis = ON_ANY_EVENT},
    {.find = find_division_routines},
    {.find = find_sharing},
    {.find = find_cache_misses},
    {.find = find_megamorphic_calls},
    {.find = find_unpredictable_branches},
    {.find = find_divisions},
    {.find = find_unwalked_loads},
    {.find = find_small_calls, .basis = ON_BUSY_THREADS},
    {.find = find_dependency_chains, .basis = ON_BUSY_THREADS},
    {.find = find_scalar_loops, .basis = ON_BUSY_THREADS},
};

static bool measures_cpu_time(const struct profile *profile)
{
    const struct profile_event *event = profile->events.items;
    return profile->events.count && !profile->selection.waits && event_measures_time(event->name, event->flags);
}

static enum findings_limit limit_of(const struct report *report)
{
    const struct profile *profile = report->profile;
    if (!measures_cpu_time(profile))
        return FINDINGS_LACK_TIME;
    if (profile->events.items->total.samples < FEWEST_SAMPLES)
        return FINDINGS_LACK_SAMPLES;
    struct tally missing = {0};
    vector_each (code, &profile->codes)
        if ((*code)->kind != KIND_KERNEL && !(*code)->bytes.size)
            tally_add(&missing, code_first_tally(*code));
    if (report_share(report, &missing, 0) > 0.5)
        return FINDINGS_LACK_CODE;
    return profile->look_ahead.walks ? FINDINGS_UNLIMITED : FINDINGS_LACK_LOOK_AHEAD;
}

static int greatest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    ORDER_BY(a->kind, b->kind);
    ORDER_BY(a->place.offset, b->place.offset);
    return text_compare(a->summary, b->summary);
}

/* One line may be compiled many times over: unrolled, inlined into several callers, or at several tiers. */
static bool is_same_finding(const struct finding *a, const struct finding *b)
{
    return a->kind == b->kind && a->line.frame && b->line.frame && a->line.frame->method == b->line.frame->method &&
           a->line.frame->line == b->line.frame->line;
}

/* The greatest of the same findings gives its words to all. */
static void merge_same(struct findings *findings)
{
    vector_sort(&findings->all, greatest_first);
    size_t kept = 0;
    vector_each (finding, &findings->all) {
        struct finding *same = findings->all.items;
        while (same < findings->all.items + kept && !is_same_finding(same, finding))
            same++;
        if (same == findings->all.items + kept) {
            findings->all.items[kept++] = *finding;
            continue;
        }
        same->share = MIN(same->share + finding->share, 1);
        vector_each (mark, &finding->marks)
            vector_push(&same->marks, *mark);
        vector_free(&finding->marks);
    }
    findings->all.count = kept;
    vector_sort(&findings->all, greatest_first);
}

static bool is_of_wall_time(const struct finding *finding)
{
    return finding->kind == FINDING_WAITING || finding->kind == FINDING_LOCK_CONTENTION;
}

static bool has_much_waiting(const struct finding_search *search)
{
    double share = 0;
    vector_each (finding, &search->found)
        share += is_of_wall_time(*finding) ? (*finding)->share : 0;
    return share >= NOTABLE_WAITING;
}

static bool is_of_kernel(const struct finding *finding)
{
    return finding->kind == FINDING_PAGE_FAULTS || finding->kind == FINDING_SYSTEM_CALLS;
}

/* A plain user's samples leave out the kernel, and shares are of all the CPU time. */
static void allow_for_hidden_kernel(double hidden, struct findings *findings)
{
    bool is_explained = false;
    vector_each (finding, &findings->all) {
        is_explained |= is_of_kernel(finding) || is_of_wall_time(finding);
        finding->share *= is_of_kernel(finding) || is_of_wall_time(finding) ? 1 : 1 - hidden;
    }
    findings->unjudged_share *= 1 - hidden;
    if (hidden >= SMALLEST_HIDDEN_SHARE && !is_explained && findings->limit <= FINDINGS_LACK_FIGURES) {
        findings->limit = FINDINGS_LACK_KERNEL;
        findings->unjudged_share = hidden;
    }
}

static bool is_worth_telling(const struct profile *profile, const struct finding *finding)
{
    return finding->share >= SMALLEST_FINDING_SHARE &&
           (is_of_wall_time(finding) || is_of_kernel(finding) ||
            finding->share * (double)profile->events.items->total.samples >= (double)FEWEST_SAMPLES_OF_FINDING);
}

static void drop_small(const struct profile *profile, struct findings *findings)
{
    size_t kept = 0;
    vector_each (finding, &findings->all) {
        if (is_worth_telling(profile, finding))
            findings->all.items[kept++] = *finding;
        else
            vector_free(&finding->marks);
    }
    findings->all.count = kept;
}

static void apply_rule(struct finding_search *search, finding_rule *find)
{
    size_t first = search->found.count;
    find(search);
    for (size_t i = first; i < search->found.count; i++)
        counter_evidence_weigh(search, search->found.items[i]);
}

struct findings findings_find(const struct report *report, struct analysis_cache *cache, struct arena *arena)
{
    const struct profile *profile = report->profile;
    struct findings findings = {.limit = limit_of(report)};
    bool has_cpu_time = findings.limit != FINDINGS_LACK_TIME && findings.limit != FINDINGS_LACK_SAMPLES;
    AUTO(map_free) struct map known_lines = {0};
    struct finding_search search = {.report = report,
                                    .cache = cache,
                                    .arena = arena,
                                    .known_lines = &known_lines,
                                    .hidden_share = has_cpu_time ? hidden_kernel_share(report) : 0,
                                    .family = runtime_family_of(profile),
                                    .has_cpu_time = has_cpu_time};
    AUTO(vector_free) VECTOR(const struct code *) hot = {0};
    vector_each (code, &profile->codes)
        if (is_hot_code(profile, *code))
            vector_push(&hot, *code);
    vector_sort(&hot, hottest_code_first);
    vector_each (code, &hot)
        vector_push(&search.hot, analysis_cache_analyze(cache, *code));
    for (size_t i = 0; profile->events.count && i < COUNT_OF(rules); i++)
        if (rules[i].basis == ON_ANY_EVENT ||
            (has_cpu_time && !(rules[i].basis == ON_BUSY_THREADS && has_much_waiting(&search))))
            apply_rule(&search, rules[i].find);
    if (!findings.limit && (findings.unjudged_share = unjudged_share(&search)) >= NOTABLE_UNJUDGED_SHARE)
        findings.limit = FINDINGS_LACK_FIGURES;
    vector_each (finding, &search.found)
        vector_push(&findings.all, **finding);
    if (has_cpu_time)
        allow_for_hidden_kernel(search.hidden_share, &findings);
    merge_same(&findings);
    drop_small(profile, &findings);
    vector_each (finding, &findings.all)
        if (finding->line.frame)
            source_finder_attach(cache->sources, finding->line.code, finding->line.frame);
    vector_free(&search.hot);
    vector_free(&search.found);
    map_free(&search.claimed);
    map_free(&search.taken_pieces);
    return findings;
}
