#include "analyze/report/regions.h"

#include "analyze/report/tables.h"

/* An outer loop that is longer than this would tie separate hot loops into one region. */
enum { OUTER_LOOP_LIMIT = 100 };

struct extent {
    uint32_t first, end; /* Instruction indexes. */
    bool in_loop;
    uint32_t loop_header;
};

typedef VECTOR(struct extent) extent_list;

static uint32_t offset_of(const struct study *study, size_t index)
{
    return index < study->instructions.count ? study->instructions.items[index].offset : (uint32_t)study->code->size;
}

static struct region region_of(struct report *report, const struct study *study, struct extent extent,
                               uint32_t margin_first, uint32_t margin_end)
{
    struct region region = {
        .code = study->code,
        .start = offset_of(study, extent.first),
        .end = offset_of(study, extent.end),
        .margin_start = offset_of(study, margin_first),
        .margin_end = offset_of(study, margin_end),
        .instruction_count = extent.end - extent.first,
        .is_loop = extent.in_loop,
        .loop_start = offset_of(study, extent.loop_header),
        .tally = arena_zeroed(&report->profile->arena, report->event_count, sizeof(struct tally)),
        .event_count = report->event_count,
    };
    size_t at = vector_partition(&study->hits, hit, hit->instruction < extent.first);
    for (; at < study->hits.count && study->hits.items[at].instruction < extent.end; at++)
        tallies_add(region.tally, study->hits.items[at].samples, report->event_count);
    return region;
}

struct region region_whole(struct report *report, const struct study *study)
{
    uint32_t count = (uint32_t)study->instructions.count;
    return region_of(report, study, (struct extent){0, count}, 0, count);
}

struct region region_of_loop(struct report *report, const struct study *study, const struct hot_loop *loop)
{
    struct extent extent = {(uint32_t)disassembly_find(&study->instructions, loop->start),
                            (uint32_t)disassembly_find(&study->instructions, loop->end), true,
                            (uint32_t)disassembly_find(&study->instructions, loop->header)};
    /* A region holds both ends of each move of blame. */
    for (const struct hit *hit; (hit = study_hit(study, extent.end)) && !hit->is_uncertain &&
                                tallies_have_any(hit->samples, report->event_count);)
        extent.end++;
    return region_of(report, study, extent, extent.first, extent.end);
}

/* The blocks of its loop that lie around `block`, with no more than the merge margin of other code between. */
static struct extent loop_around(const struct study *study, const struct flow_graph *graph, uint32_t block,
                                 uint32_t margin)
{
    const struct block *blocks = graph->blocks.items;
    struct extent extent = {blocks[block].first, blocks[block].end};
    for (uint32_t i = block; i-- && offset_of(study, extent.first) - offset_of(study, blocks[i].end) <= margin;)
        if (flow_graph_loop_has(graph, blocks[block].loop, i))
            extent.first = blocks[i].first;
    for (uint32_t i = block + 1;
         i < graph->blocks.count && offset_of(study, blocks[i].first) - offset_of(study, extent.end) <= margin; i++)
        if (flow_graph_loop_has(graph, blocks[block].loop, i))
            extent.end = blocks[i].end;
    return extent;
}

static void merge_into(extent_list *extents, const struct study *study, struct extent extent, uint32_t margin)
{
    while (extents->count &&
           offset_of(study, extent.first) <= (uint64_t)offset_of(study, vector_last(extents)->end) + margin) {
        struct extent last = extents->items[--extents->count];
        extent = (struct extent){MIN(last.first, extent.first), MAX(last.end, extent.end)};
    }
    vector_push(extents, extent);
}

/* It is a loop if most of its samples are in loops whose headers it holds. */
static void find_hot_loop(const struct study *study, const struct flow_graph *graph, struct extent *extent)
{
    uint64_t inside = 0, all = 0, most = 0;
    size_t at = vector_partition(&study->hits, hit, hit->instruction < extent->first);
    for (; at < study->hits.count && study->hits.items[at].instruction < extent->end; at++) {
        const struct hit *hit = &study->hits.items[at];
        uint32_t loop = graph->blocks.items[flow_graph_block_of(graph, hit->instruction)].loop;
        uint32_t header = loop == NO_INDEX ? NO_INDEX : graph->blocks.items[graph->loops.items[loop].header].first;
        uint64_t samples = hit->blamed->samples;
        all += samples;
        if (header < extent->first || header >= extent->end)
            continue;
        inside += samples;
        extent->loop_header = samples > most ? header : extent->loop_header;
        most = MAX(most, samples);
    }
    extent->in_loop = inside > all / 2;
}

void regions_add(struct report *report, const struct study *study, const struct flow_graph *graph)
{
    if (study->code->missing) {
        vector_push(&report->regions, region_whole(report, study));
        return;
    }
    uint32_t margin = report->options.merge_methods ? CODE_SIZE_LIMIT : report->options.merge_margin,
             last_loop = NO_INDEX, last_loop_end = 0;
    AUTO(vector_free) extent_list extents = {0};
    vector_each (hit, &study->hits) {
        struct extent extent = {hit->instruction, hit->instruction + 1};
        uint32_t block = flow_graph_block_of(graph, hit->instruction);
        uint32_t loop = graph->blocks.count ? graph->blocks.items[block].loop : NO_INDEX;
        if (loop != NO_INDEX && (loop != last_loop || hit->instruction >= last_loop_end)) {
            struct extent whole = loop_around(study, graph, block, margin);
            if (!graph->loops.items[loop].has_inner_loop || whole.end - whole.first <= OUTER_LOOP_LIMIT)
                extent = whole;
            last_loop = loop;
            last_loop_end = whole.end;
        }
        merge_into(&extents, study, extent, margin);
    }
    for (size_t i = 0; i < extents.count; i++) {
        struct extent extent = extents.items[i];
        if (graph->blocks.count)
            find_hot_loop(study, graph, &extent);
        uint32_t margin_end = i + 1 < extents.count ? extents.items[i + 1].first : (uint32_t)study->instructions.count;
        vector_push(&report->regions, region_of(report, study, extent, i ? extents.items[i - 1].end : 0, margin_end));
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->start, b->start);
    return 0;
}

void regions_sort(struct report *report)
{
    vector_sort(&report->regions, hottest_first);
}
