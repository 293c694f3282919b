#include "analyze/model/report.h"

enum break_cause break_cause_of(const struct call_path *path)
{
    static const enum break_cause causes[STACK_END_COUNT] = {
        [STACK_END_TOO_DEEP] = BREAK_TOO_DEEP, [STACK_END_NO_RULE] = BREAK_NO_RULE,
        [STACK_END_NO_CODE] = BREAK_NO_CODE,   [STACK_END_UNREADABLE] = BREAK_UNREADABLE,
        [STACK_END_CHANGED] = BREAK_CHANGED,   [STACK_END_OTHER] = BREAK_NO_RULE};
    return causes[path->end];
}

const char *break_cause_name(enum break_cause cause)
{
    static const char *const names[BREAK_CAUSE_COUNT] = {[BREAK_FRAME_POINTER] = "frame-pointer",
                                                         [BREAK_TOO_DEEP] = "too-deep",
                                                         [BREAK_NO_RULE] = "no-rule",
                                                         [BREAK_NO_CODE] = "no-code",
                                                         [BREAK_UNREADABLE] = "unreadable",
                                                         [BREAK_CHANGED] = "changed"};
    return names[cause];
}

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
    findings_free(&report->findings);
    vector_free(&report->deoptimisations);
    vector_each (region, &report->listed)
        region_free(*region);
    void *const vectors[] = {&report->origins,       &report->methods, &report->compilations,    &report->innermost,
                             &report->lines,         &report->regions, &report->listed,          &report->diagnostics,
                             &report->loops,         &report->blocks,  &report->inline_trees,    &report->excerpts,
                             &report->newer_sources, &report->waits,   &report->filtered_regions};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vectors[i]);
    time_totals_free(&report->time_totals);
    arena_free(&report->arena);
}
