#include "capture/dwarf/dwarf_spans.h"

static int by_start(const void *left, const void *right)
{
    const struct dwarf_span *a = left, *b = right;
    ORDER_BY(a->range.start, b->range.start);
    ORDER_BY(a->value, b->value);
    return 0;
}

void dwarf_spans_seal(dwarf_spans *spans)
{
    vector_sort(spans, by_start);
    uint64_t reach = 0;
    vector_each (span, spans)
        span->reach = reach = MAX(reach, span->range.end);
}

dwarf_spans dwarf_spans_overlapping(const dwarf_spans *spans, struct address_range range)
{
    dwarf_spans found = {0};
    for (size_t i = vector_partition(spans, span, span->reach <= range.start);
         i < spans->count && spans->items[i].range.start < range.end; i++)
        if (spans->items[i].range.end > range.start)
            vector_push(&found, spans->items[i]);
    return found;
}
