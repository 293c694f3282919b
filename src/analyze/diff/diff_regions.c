#include "analyze/diff/diff_regions.h"

#include "analyze/diff/diff_align.h"
#include "analyze/diff/diff_explain.h"
#include "analyze/report/listing.h"
#include "analyze/report/regions.h"
#include "profile/model/generated_names.h"

enum { CANDIDATE_LIMIT = 16 };

#define SMALLEST_CANDIDATE_SHARE 0.005
#define SAME_SOURCE_OVERLAP 0.5

struct candidate {
    struct diff_subject subject;
    const char *method;
    struct map methods, lines; /* Its instructions came from these. */
    bool is_taken;
};

typedef VECTOR(struct candidate) candidate_vector;

static const struct region *listing_of(struct listed_codes *listed, const struct code *code)
{
    vector_each (listing, &listed->listings)
        if ((*listing)->code == code)
            return *listing;
    struct region region = region_whole(&listed->arena, analysis_cache_decode(listed->cache, code));
    listing_fill(listed->cache, &listed->arena, &region, listed->syntax, 0);
    vector_push(&listed->listings, arena_copy(&listed->arena, &region, sizeof region));
    return *vector_last(&listed->listings);
}

void listed_codes_free(struct listed_codes *listed)
{
    vector_each (listing, &listed->listings)
        region_free(*listing);
    vector_free(&listed->listings);
    arena_free(&listed->arena);
}

static void describe(struct diff *diff, struct candidate *candidate, const struct region *listing)
{
    const struct code *code = candidate->subject.code;
    candidate->method = name_across_builds(&diff->arena, code->name);
    map_set(&candidate->methods, (uintptr_t)candidate->method, 0, 1);
    candidate->subject.whole = listing->listing.items;
    candidate->subject.whole_count = listing->listing.count;
    vector_each (listed, &listing->listing) {
        const struct hot_loop *loop = candidate->subject.loop;
        bool is_stub = code->stub_offset && listed->offset >= code->stub_offset;
        /* What cannot be decoded is an instruction all the same, if it ran. */
        bool is_data = listed->instruction.flow == FLOW_DATA && !listed->samples->samples && !listed->blamed->samples;
        if (is_stub || is_data || listed->instruction.is_padding || listed->instruction.flow == FLOW_STOP ||
            listed->is_slow_path || (loop && listed->loop != loop))
            continue;
        vector_push(&candidate->subject.instructions, listed);
        for (const struct frame *frame = listed->frame; frame; frame = frame->caller) {
            uintptr_t method = (uintptr_t)name_across_builds(&diff->arena, frame->method);
            map_set(&candidate->methods, method, 0, 1);
            map_set(&candidate->lines, method, frame->line, 1);
        }
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct diff_subject *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->loop ? a->loop->number : 0, b->loop ? b->loop->number : 0);
    return 0;
}

/*
 * Each loop is a candidate, and so is each compilation that spends most of its time outside loops. A loop through a
 * jump table does not count, since the same code could have another extent on each side.
 */
static void find_candidates(struct diff *diff, int side, struct listed_codes *listed, candidate_vector *candidates)
{
    const struct report *report = diff->sides[side].report;
    AUTO(map_free) struct map in_loops = {0};
    vector_each (loop, &report->loops) {
        if ((*loop)->goes_through_table)
            continue;
        vector_push(
            candidates,
            {.subject = {.code = (*loop)->code, .loop = *loop, .share = report_share(report, (*loop)->tally, 0)}});
        map_set(&in_loops, (*loop)->code->number, 0,
                map_get(&in_loops, (*loop)->code->number, 0) + (*loop)->tally->weight);
    }
    vector_each (code, &report->profile->codes) {
        struct tally sum = code_first_tally(*code);
        if (!(*code)->missing && map_get(&in_loops, (*code)->number, 0) < sum.weight / 2)
            vector_push(candidates, {.subject = {.code = *code, .loop = NULL, .share = report_share(report, &sum, 0)}});
    }
    vector_sort(candidates, hottest_first);
    candidates->count = vector_partition(candidates, candidate, candidate->subject.share >= SMALLEST_CANDIDATE_SHARE);
    candidates->count = MIN(candidates->count, CANDIDATE_LIMIT);
    vector_each (candidate, candidates)
        describe(diff, candidate, listing_of(listed, candidate->subject.code));
}

/* Returns the share of all their keys that both have, from 0 to 1. */
static double overlap(const struct map *a, const struct map *b)
{
    size_t shared = 0;
    for (size_t i = 0; i < a->capacity; i++)
        shared += a->entries[i].value && map_get(b, a->entries[i].first, a->entries[i].second);
    return shared ? (double)shared / (double)(a->count + b->count - shared) : 0;
}

/* A compiler makes several loops of one, so among those from the same source the hottest is the counterpart. */
static double likeness(const struct candidate *a, const struct candidate *b)
{
    bool same_method = a->method == b->method, same_form = !a->subject.loop == !b->subject.loop;
    double methods = overlap(&a->methods, &b->methods);
    if (b->is_taken || !(same_method || (same_form && a->subject.loop && methods > 0)))
        return 0;
    return same_method + same_form + methods + 2 * overlap(&a->lines, &b->lines) + 3 * b->subject.share;
}

static struct candidate *counterpart_of(const struct candidate *own, const candidate_vector *others)
{
    struct candidate *best = NULL;
    vector_each (other, others)
        if (likeness(own, other) > (best ? likeness(own, best) : 0))
            best = other;
    return best;
}

/* A JIT may compile one loop several times, inlined into different methods. */
static bool is_shown_already(const struct candidate *own, const candidate_vector *same_side)
{
    vector_each (other, same_side)
        if (other->is_taken && own->subject.loop && other->subject.loop && other->subject.code != own->subject.code &&
            overlap(&own->lines, &other->lines) >= SAME_SOURCE_OVERLAP)
            return true;
    return false;
}

static void add_region(struct diff *diff, struct candidate *const pair[SIDE_COUNT])
{
    struct diff_region region = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!pair[side])
            continue;
        region.sides[side] = pair[side]->subject;
        pair[side]->is_taken = true;
    }
    const struct profile *profiles[SIDE_COUNT] = {diff->sides[BEFORE].report->profile,
                                                  diff->sides[AFTER].report->profile};
    diff_align(&diff->arena, profiles, &region);
    diff_explain(diff, &region);
    vector_push(&diff->regions, region);
}

void diff_regions_add(struct diff *diff, struct listed_codes listed[SIDE_COUNT], double threshold)
{
    candidate_vector candidates[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        find_candidates(diff, side, &listed[side], &candidates[side]);
    for (;;) {
        struct candidate *hottest[SIDE_COUNT] = {0}, *pair[SIDE_COUNT] = {0};
        for (int side = 0; side < SIDE_COUNT; side++)
            vector_each (candidate, &candidates[side])
                if (!hottest[side] && !candidate->is_taken && 100 * candidate->subject.share >= threshold)
                    hottest[side] = candidate;
        int side =
            hottest[AFTER] && (!hottest[BEFORE] || hottest[AFTER]->subject.share > hottest[BEFORE]->subject.share);
        if (!hottest[side])
            break;
        pair[side] = hottest[side];
        pair[!side] = counterpart_of(hottest[side], &candidates[!side]);
        /* Two ways to write one benchmark have nothing in common but that they are the hottest. */
        if (!pair[!side] && !diff->regions.count && hottest[!side] &&
            !counterpart_of(hottest[!side], &candidates[side]))
            pair[!side] = hottest[!side];
        if (pair[!side] || !is_shown_already(pair[side], &candidates[side]))
            add_region(diff, pair);
        else
            vector_free(&pair[side]->subject.instructions);
        pair[side]->is_taken = true;
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (candidate, &candidates[side]) {
            map_free(&candidate->methods);
            map_free(&candidate->lines);
            if (!candidate->is_taken)
                vector_free(&candidate->subject.instructions);
        }
        vector_free(&candidates[side]);
    }
}
