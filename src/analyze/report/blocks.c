#include "analyze/report/blocks.h"

void blocks_add(struct report *report, const struct code_analysis *analysis)
{
    const struct decoded_code *decoded = analysis->decoded;

    const struct block *last = NULL;
    vector_each (sampled, &decoded->sampled) {
        const struct block *block = analysis_block(analysis, sampled->instruction);
        if (!tallies_have_any(sampled->blamed, report->event_count))
            continue;
        if (block != last)
            vector_push(&report->blocks,
                        {.code = decoded->code,
                         .start = decoded->instructions.items[block->first].offset,
                         .instruction_count = block->end - block->first,
                         .loop = analysis_loop(analysis, sampled->instruction),
                         .tally = arena_zeroed(&report->arena, report->event_count, sizeof(struct tally)),
                         .event_count = report->event_count});
        tallies_add(vector_last(&report->blocks)->tally, sampled->blamed, report->event_count);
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
