#include "analyze/diff/diff_observed.h"

#include "recording/observations.h"

#include <inttypes.h>
#include <math.h>

#define NOTABLE_TARGET 0.05

/* Estimates of a footprint differ by a factor of two or three from run to run, and small ones do not matter. */
enum { FOOTPRINT_FACTOR = 8, NOTABLE_FOOTPRINT = 256 << 10, SELDOM_DIVISOR = 10 };
enum pattern { PATTERN_UNKNOWN, PATTERN_NEARBY, PATTERN_STRIDED, PATTERN_SCATTERED, PATTERN_CHAINED };

/* Instructions need not match from side to side, so each side is summed up by its worst of each kind. */
struct behaviour {
    double mispredicted;
    bool has_unjudged_branch;
    enum pattern pattern;
    int64_t stride;
    uint64_t footprint;
    size_t targets;
};

static enum pattern pattern_of(const struct observed *observed, uint32_t unroll)
{
    if (isnan(observed->new_lines))
        return PATTERN_UNKNOWN;
    if (observed->footprint < NOTABLE_FOOTPRINT)
        return observed->footprint ? PATTERN_NEARBY : PATTERN_UNKNOWN;
    if (observed->has_stride)
        return llabs(observed->stride / 4) > (int64_t)CACHE_LINE_SIZE * MAX(unroll, 4) / 4 ? PATTERN_STRIDED
                                                                                           : PATTERN_NEARBY;
    return !observed_is_scattered(observed) ? PATTERN_NEARBY
           : observed->chained >= 0.5       ? PATTERN_CHAINED
                                            : PATTERN_SCATTERED;
}

static struct behaviour behaviour_of(const struct diff_subject *subject)
{
    struct behaviour worst = {.mispredicted = NAN};
    uint64_t most = 0;
    vector_each (listed, &subject->instructions)
        most = MAX(most, (*listed)->observed ? (*listed)->observed->executions : 0);
    vector_each (listed, &subject->instructions) {
        const struct observed *observed = (*listed)->observed;
        if (!observed || observed->executions < most / SELDOM_DIVISOR)
            continue;
        if ((*listed)->instruction.flow == FLOW_BRANCH) {
            worst.mispredicted = fmax(worst.mispredicted, observed->mispredicted);
            worst.has_unjudged_branch |= isnan(observed->mispredicted);
        }
        enum pattern pattern = pattern_of(observed, subject->loop ? subject->loop->unroll : 0);
        worst.stride = pattern > worst.pattern ? observed->stride : worst.stride;
        worst.pattern = MAX(worst.pattern, pattern);
        worst.footprint = MAX(worst.footprint, observed->footprint);
        worst.targets = MAX(worst.targets, array_partition(observed->targets.items, observed->targets.count, target,
                                                           target->share >= NOTABLE_TARGET));
    }
    return worst;
}

static const char *pattern_words(struct diff *diff, const struct behaviour *behaviour)
{
    static const char *const words[] = {[PATTERN_NEARBY] = "close together",
                                        [PATTERN_SCATTERED] = "scattered",
                                        [PATTERN_CHAINED] = "a chase of pointers"};
    return behaviour->pattern == PATTERN_STRIDED
               ? arena_format(&diff->arena, "%" PRId64 " bytes apart", behaviour->stride)
               : words[behaviour->pattern];
}

static bool is_predictable(const struct behaviour *behaviour)
{
    return behaviour->mispredicted < PREDICTABLE_SHARE && !behaviour->has_unjudged_branch;
}

#define CHANGE(its_kind, ...)                                                                                          \
    vector_push(&region->changes, {.kind = its_kind, .text = arena_format(&diff->arena, __VA_ARGS__)})

void diff_observed_explain(struct diff *diff, struct diff_region *region)
{
    struct behaviour before = behaviour_of(&region->sides[BEFORE]), after = behaviour_of(&region->sides[AFTER]);
    if (is_predictable(&before) && after.mispredicted >= UNPREDICTABLE_SHARE)
        CHANGE(CHANGE_PREDICTABILITY, "a branch became unpredictable: about %.0f%% are missed",
               100 * after.mispredicted);
    else if (is_predictable(&after) && before.mispredicted >= UNPREDICTABLE_SHARE)
        CHANGE(CHANGE_PREDICTABILITY, "no branch is unpredictable any more (about %.0f%% of one were missed)",
               100 * before.mispredicted);
    if (before.pattern && after.pattern && before.pattern != after.pattern)
        CHANGE(CHANGE_ACCESS_PATTERN, "memory accesses are now %s (were %s)", pattern_words(diff, &after),
               pattern_words(diff, &before));
    uint64_t least = MIN(before.footprint, after.footprint), most = MAX(before.footprint, after.footprint);
    if (least > CACHE_LINE_SIZE && most >= NOTABLE_FOOTPRINT && most / FOOTPRINT_FACTOR >= least)
        CHANGE(CHANGE_FOOTPRINT, "an access now spreads over %s (was %s)", text_size(after.footprint).text,
               text_size(before.footprint).text);
    if (before.targets && after.targets &&
        (MIN(before.targets, after.targets) == 1
             ? before.targets != after.targets
             : MAX(before.targets, after.targets) >= 2 * MIN(before.targets, after.targets)))
        CHANGE(CHANGE_TARGETS, "an indirect call or jump now has %zu target%s (had %zu)", after.targets,
               plural(after.targets), before.targets);
}
