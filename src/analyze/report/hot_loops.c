#include "analyze/report/hot_loops.h"

#include "analyze/loops/llvm_mca.h"

/* Starting llvm-mca takes as long as a whole small report, so only loops with this share are worth it. */
#define SMALLEST_BOUNDED_SHARE 0.15

void hot_loops_add(struct report *report, const struct code_analysis *analysis)
{
    for (struct hot_loop *loop = analysis->loops; loop < analysis->loops + analysis->graph.loops.count; loop++)
        if (loop->instruction_count && tallies_have_any(loop->tally, report->event_count))
            vector_push(&report->loops, loop);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_loop *a = *(struct hot_loop *const *)left, *b = *(struct hot_loop *const *)right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->header, b->header);
    return 0;
}

void hot_loops_sort(struct report *report)
{
    vector_sort(&report->loops, hottest_first);
    for (size_t i = 0; i < report->loops.count; i++)
        report->loops.items[i]->number = (uint32_t)i + 1;
}

void hot_loops_ask_llvm_mca(struct report *report, struct analysis_cache *cache)
{
    struct asked_loop {
        struct hot_loop *loop;
        struct mca_question question;
    };
    AUTO(vector_free) VECTOR(struct asked_loop) all = {0};
    vector_each (loop, &report->loops) {
        if (!(*loop)->has_shape || report_share(report, (*loop)->tally, 0) < SMALLEST_BOUNDED_SHARE)
            continue;
        const struct code_analysis *analysis = analysis_cache_analyze(cache, (*loop)->code);
        vector_push(&all, {.loop = *loop,
                           .question = llvm_mca_ask(analysis, (uint32_t)(*loop - analysis->loops),
                                                    report->profile->properties.processor_id)});
    }
    vector_each (asked, &all)
        asked->loop->mca = llvm_mca_await(asked->question, &cache->arena);
}
