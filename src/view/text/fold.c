#include "view/text/fold.h"

/* A region this small is always whole, and a fold that hides fewer than SHORTEST_FOLD saves nothing. */
enum { ALWAYS_WHOLE = 100, CONTEXT = 3, SHORTEST_FOLD = 6 };

/* A loop with this share of its region's samples is listed whole, if there is room. */
#define HOT_LOOP_SHARE 0.1

struct heat {
    double share;
    size_t index;
};

static int hottest_first(const void *left, const void *right)
{
    const struct heat *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    ORDER_BY(a->index, b->index);
    return 0;
}

static size_t show_around(bool *shown, size_t count, size_t index, size_t context)
{
    size_t added = 0;
    for (size_t i = index - MIN(index, context); i < count && i <= index + context; i++) {
        added += !shown[i];
        shown[i] = true;
    }
    return added;
}

static void unfold_short_gaps(bool *shown, size_t count, size_t budget)
{
    for (size_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && !shown[end];)
            end++;
        /* A fold takes a line too. */
        if (end > start && end - start < SHORTEST_FOLD && end - start - 1 <= budget) {
            memset(shown + start, true, end - start);
            budget -= end - start - 1;
        }
    }
}

bool *fold_choose(const struct report *report, const struct region *region, size_t max_lines, bool keep_cold)
{
    size_t count = region->listing.count, used = 0;
    bool *shown = memory_zeroed(count, sizeof *shown);
    max_lines = max_lines ? max_lines : SIZE_MAX;
    if (count <= max_lines && (keep_cold || count <= ALWAYS_WHOLE))
        return memset(shown, true, count);
    AUTO(vector_free) VECTOR(struct heat) heats = {0};
    for (size_t i = 0; i < count; i++) {
        const struct listed_instruction *listed = &region->listing.items[i];
        double share = 0;
        for (size_t event = 0; event < report->event_count; event++)
            share = MAX(share,
                        MAX(report_share(report, listed->samples, event), report_share(report, listed->blamed, event)));
        if (share > 0)
            vector_push(&heats, {.share = share, .index = i});
    }
    vector_sort(&heats, hottest_first);
    /* Hot instructions come first, and what room is left goes to their surroundings. */
    for (size_t context = 0; context <= CONTEXT; context++)
        for (size_t i = 0; i < heats.count && used + (context ? 2 : 1) <= max_lines; i++)
            used += show_around(shown, count, heats.items[i].index, context);
    /* A hot loop is whole if there is room. */
    vector_each (loop, &region->loops) {
        bool is_hot = (double)(*loop)->tally->weight >= HOT_LOOP_SHARE * (double)region->tally->weight &&
                      !(*loop)->has_inner_loop;
        for (size_t i = 0; is_hot && i < count && used < max_lines; i++)
            if (region->listing.items[i].loop == *loop && !region->listing.items[i].is_slow_path)
                used += show_around(shown, count, i, 0);
    }
    /* The two ends hold a loop's back edge. */
    size_t ends[] = {0, count - 1};
    for (size_t i = 0; i < COUNT_OF(ends) && used + 2 * CONTEXT + report->options.print_margin <= max_lines; i++)
        used += show_around(shown, count, ends[i], report->options.print_margin + CONTEXT);
    for (size_t i = 0; keep_cold && i < count && used < max_lines; i++)
        used += show_around(shown, count, i, 0);
    unfold_short_gaps(shown, count, max_lines - MIN(used, max_lines));
    return shown;
}
