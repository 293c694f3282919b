/*
 * A segment tree over the spans' edges. Each span is listed in the few nodes that together cover it, in order of
 * time, so a search costs the same whether an address was reused once or a million times.
 */
#include "profile/load/span_index.h"

#include "base/clock.h"

void span_index_add(struct span_index *index, uint64_t start, uint64_t size, uint64_t time, void *value)
{
    if (size)
        vector_push(&index->spans, {.start = start,
                                    .end = saturating_add(start, size),
                                    .time = time,
                                    .value = value,
                                    .order = index->spans.count});
}

static int by_time(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->order, b->order);
    return 0;
}

static int by_value(const void *left, const void *right)
{
    ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
    return 0;
}

static void find_edges(struct span_index *index)
{
    vector_each (span, &index->spans) {
        vector_push(&index->edges, span->start);
        vector_push(&index->edges, span->end);
    }
    vector_sort(&index->edges, by_value);
    size_t distinct = 0;
    vector_each (edge, &index->edges)
        if (!distinct || index->edges.items[distinct - 1] != *edge)
            index->edges.items[distinct++] = *edge;
    index->edges.count = distinct;
}

/* Lists a span in a node. Until `members` is allocated, it only counts the span. */
static void enrol(struct span_index *index, size_t node, uint32_t span)
{
    if (index->members)
        index->members[--index->node_starts[node]] = span;
    else
        index->node_starts[node]++;
}

static void enrol_all(struct span_index *index)
{
    size_t leaves = index->edges.count;
    for (uint32_t i = (uint32_t)index->spans.count; i--;) {
        const struct span *span = &index->spans.items[i];
        size_t low = leaves + vector_partition(&index->edges, edge, *edge < span->start);
        size_t high = leaves + vector_partition(&index->edges, edge, *edge < span->end);
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2)
                enrol(index, low++, i);
            if (high % 2)
                enrol(index, --high, i);
        }
    }
}

static void build(struct span_index *index)
{
    vector_sort(&index->spans, by_time);
    find_edges(index);
    size_t nodes = 2 * index->edges.count;
    index->node_starts = memory_zeroed(nodes + 1, sizeof *index->node_starts);
    enrol_all(index);
    for (size_t node = 1; node <= nodes; node++)
        index->node_starts[node] += index->node_starts[node - 1];
    index->members = memory_zeroed(index->node_starts[nodes], sizeof *index->members);
    enrol_all(index);
}

struct span_pair span_index_find(struct span_index *index, uint64_t address, uint64_t time)
{
    struct span_pair found = {0};
    if (!index->spans.count)
        return found;
    if (!index->members)
        build(index);
    size_t edges_passed = vector_partition(&index->edges, edge, *edge <= address);
    const struct span *spans = index->spans.items;
    for (size_t node = edges_passed ? index->edges.count + edges_passed - 1 : 0; node; node /= 2) {
        const uint32_t *members = index->members + index->node_starts[node];
        size_t count = index->node_starts[node + 1] - index->node_starts[node];
        size_t begun = array_partition(members, count, member, spans[*member].time <= time);
        if (begun && (!found.latest || &spans[members[begun - 1]] > found.latest))
            found.latest = &spans[members[begun - 1]];
        if (begun < count && (!found.next || &spans[members[begun]] < found.next))
            found.next = &spans[members[begun]];
    }
    return found;
}

void span_index_free(struct span_index *index)
{
    vector_free(&index->spans);
    vector_free(&index->edges);
    free(index->node_starts);
    free(index->members);
    *index = (struct span_index){0};
}
