#include "analyze/report/blocks.h"

#include "analyze/report/tables.h"

void blocks_add(struct report *report, const struct insight *insight)
{
    const struct study *study = insight->study;
    const struct hot_loop *loops = map_get_pointer(&report->loops_by_code, study->code->number, 0);
    const struct block *last = NULL;
    vector_each (hit, &study->hits) {
        const struct block *block = insight_block(insight, hit->instruction);
        if (!tallies_have_any(hit->blamed, report->event_count))
            continue;
        if (block != last)
            vector_push(&report->blocks,
                        {study->code, study->instructions.items[block->first].offset, block->end - block->first,
                         block->loop == NO_INDEX ? NULL : &loops[block->loop],
                         arena_zeroed(&report->profile->arena, report->event_count, sizeof(struct tally)),
                         report->event_count});
        tallies_add(vector_last(&report->blocks)->tally, hit->blamed, report->event_count);
        last = block;
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_block *a = left, *b = right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->start, b->start);
    return 0;
}

void blocks_sort(struct report *report)
{
    vector_sort(&report->blocks, hottest_first);
}
