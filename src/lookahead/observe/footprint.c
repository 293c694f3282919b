#include "lookahead/observe/footprint.h"

#include "lookahead/observe/tally.h"

enum { REMEMBERED_WALKS = 16, FEWEST_WALKS = 4, VOID_FACTOR = 16, SMALLEST_VOID = 64 << 10 };

struct extent {
    uint64_t low, high;
};

struct extents {
    struct extent recent[REMEMBERED_WALKS];
    uint32_t count, era;
};

/* Adds up the gaps, but for those so much wider than most that they must lie between two pieces of data. */
static uint64_t sum_without_voids(uint64_t *gaps, size_t count)
{
    qsort(gaps, count, sizeof *gaps, by_address);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += gaps[i] < SMALLEST_VOID || gaps[i] / VOID_FACTOR <= gaps[(count - 1) / 2] ? gaps[i] : 0;
    return sum;
}

static uint64_t covered_by_points(struct access_spread *spread)
{
    uint64_t gaps[COUNT_OF(spread->points)];
    size_t count = 0;
    qsort(spread->points, spread->point_count, sizeof *spread->points, by_address);
    for (size_t i = 1; i < spread->point_count; i++)
        if (spread->points[i] != spread->points[i - 1])
            gaps[count++] = spread->points[i] - spread->points[i - 1];
    return sum_without_voids(gaps, count) + spread->size;
}

/* Walks that seldom meet each other have each seen a part of something larger, which also fills the gaps. */
static uint64_t covered_by_walks(const struct extents *extents)
{
    struct extent sorted[REMEMBERED_WALKS];
    size_t count = MIN(extents->count, REMEMBERED_WALKS), gap_count = 0;
    memcpy(sorted, extents->recent, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, by_address);
    uint64_t gaps[REMEMBERED_WALKS], covered = 0, end = sorted->low;
    for (const struct extent *extent = sorted; extent < sorted + count; end = MAX(end, extent->high), extent++) {
        if (extent->low > end)
            gaps[gap_count++] = extent->low - end;
        covered += extent->high > end ? extent->high - MAX(extent->low, end) : 0;
    }
    if (count < (gap_count ? FEWEST_WALKS : 2))
        return 0;
    if (2 * (gap_count + 1) <= count)
        return covered;
    /* About one more gap lies beyond each end. */
    return covered + sum_without_voids(gaps, gap_count) / MAX(gap_count, 1) * (gap_count + 2);
}

uint64_t footprint_estimate(struct site *site, struct access_spread *spread, struct arena *arena, uint32_t era)
{
    uint64_t covered = covered_by_points(spread);
    struct extent extent = {.low = spread->points[0], .high = spread->points[spread->point_count - 1] + spread->size};
    bool comes_back = 2 * spread->distinct_lines <= spread->new_lines;
    if (comes_back)
        return spread->is_regular ? covered : MIN(covered, spread->distinct_lines * CACHE_LINE_SIZE);
    if (covered < (extent.high - extent.low) / 2 || covered == spread->size)
        return covered;
    if (!site->extents)
        site->extents = arena_zeroed(arena, 1, sizeof *site->extents);
    if (site->extents->era != era)
        *site->extents = (struct extents){.era = era};
    site->extents->recent[site->extents->count++ % REMEMBERED_WALKS] = extent;
    return covered_by_walks(site->extents);
}
