#include "profile/select/busy_periods.h"

void busy_periods_add(struct busy_periods *periods, const struct time_slice *slice)
{
    double load = (double)(slice->running + slice->runnable) / (double)(slice->end - slice->start);
    vector_push(&periods->edges, {.time = slice->start, .threads = 1, .load = load});
    vector_push(&periods->edges, {.time = slice->end, .threads = -1, .load = -load});
}

static int by_time(const void *left, const void *right)
{
    const struct busy_edge *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    return 0;
}

uint64_t busy_periods_finish(struct busy_periods *periods)
{
    struct busy_edge now = {0};
    uint64_t blocked = 0;
    vector_sort(&periods->edges, by_time);
    vector_each (edge, &periods->edges) {
        if (now.threads && now.load < 1)
            blocked += (uint64_t)((double)(edge->time - now.time) * (1 - MAX(now.load, 0)));
        now = (struct busy_edge){
            .time = edge->time, .threads = now.threads + edge->threads, .load = now.load + edge->load};
    }
    vector_free(&periods->edges);
    return blocked;
}
