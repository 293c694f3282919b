#include "analyze/model/report.h"

bool report_has_samples(const struct report *report)
{
    return report->origins.count;
}

double report_share(const struct report *report, const struct tally *tally, size_t event)
{
    uint64_t total = event < report->event_count ? report->profile->events.items[event].total.weight : 0;
    return total ? (double)tally[event].weight / (double)total : 0;
}

void report_free(struct report *report)
{
    vector_each (region, &report->listed)
        region_free(*region);
    void *const vectors[] = {&report->origins,      &report->methods, &report->compilations, &report->innermost,
                             &report->lines,        &report->regions, &report->listed,       &report->diagnostics,
                             &report->loops,        &report->blocks,  &report->inline_trees, &report->excerpts,
                             &report->newer_sources};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vectors[i]);
    arena_free(&report->arena);
}
