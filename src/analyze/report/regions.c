#include "analyze/report/regions.h"

/* An outer loop that is longer than this would tie separate hot loops into one region. */
enum { OUTER_LOOP_LIMIT = 100 };

struct extent {
    uint32_t first, end; /* These are indexes of instructions. */
    bool in_loop;
    uint32_t loop_header;
};

typedef VECTOR(struct extent) extent_list;

static uint32_t offset_of(const struct decoded_code *decoded, size_t index)
{
    return index < decoded->instructions.count ? decoded->instructions.items[index].offset
                                               : (uint32_t)decoded->code->size;
}

static struct region region_of(struct arena *arena, const struct decoded_code *decoded, struct extent extent,
                               uint32_t margin_first, uint32_t margin_end)
{
    struct region region = {
        .code = decoded->code,
        .start = offset_of(decoded, extent.first),
        .end = offset_of(decoded, extent.end),
        .margin_start = offset_of(decoded, margin_first),
        .margin_end = offset_of(decoded, margin_end),
        .instruction_count = extent.end - extent.first,
        .is_loop = extent.in_loop,
        .loop_start = offset_of(decoded, extent.loop_header),
        .tally = arena_zeroed(arena, decoded->event_count, sizeof(struct tally)),
        .event_count = decoded->event_count,
    };
    size_t at = vector_partition(&decoded->sampled, sampled, sampled->instruction < extent.first);
    for (; at < decoded->sampled.count && decoded->sampled.items[at].instruction < extent.end; at++)
        tallies_add(region.tally, decoded->sampled.items[at].samples, decoded->event_count);
    return region;
}

static bool extent_has(struct extent extent, uint32_t index)
{
    return extent.first <= index && index < extent.end;
}

static struct extent extent_join(struct extent extent, struct extent more)
{
    extent.first = MIN(extent.first, more.first);
    extent.end = MAX(extent.end, more.end);
    return extent;
}

static uint32_t culprit_of(const struct decoded_code *decoded, const struct instruction_samples *sampled)
{
    return tallies_have_any(sampled->samples, decoded->event_count) ? sampled->culprit : sampled->instruction;
}

/* Samples are in one region with the instruction that they are blamed on, so that both add up to its total. */
static struct extent extent_of_blame(const struct decoded_code *decoded, const struct instruction_samples *sampled)
{
    uint32_t culprit = culprit_of(decoded, sampled);
    return (struct extent){.first = MIN(sampled->instruction, culprit), .end = MAX(sampled->instruction, culprit) + 1};
}

struct region region_whole(struct arena *arena, const struct decoded_code *decoded)
{
    uint32_t count = (uint32_t)decoded->instructions.count;
    return region_of(arena, decoded, (struct extent){.first = 0, .end = count}, 0, count);
}

struct region region_of_loop(struct arena *arena, const struct decoded_code *decoded, const struct hot_loop *loop)
{
    struct extent extent = {.first = (uint32_t)disassembly_find(&decoded->instructions, loop->start),
                            .end = (uint32_t)disassembly_find(&decoded->instructions, loop->end),
                            .in_loop = true,
                            .loop_header = (uint32_t)disassembly_find(&decoded->instructions, loop->header)};
    for (bool grew = true; grew;) {
        grew = false;
        vector_each (sampled, &decoded->sampled)
            if (extent_has(extent, sampled->instruction) != extent_has(extent, culprit_of(decoded, sampled))) {
                extent = extent_join(extent, extent_of_blame(decoded, sampled));
                grew = true;
            }
    }
    return region_of(arena, decoded, extent, extent.first, extent.end);
}

/* Returns the blocks of its loop that lie around `block`, with no more than the merge margin of other code between. */
static struct extent loop_around(const struct decoded_code *decoded, const struct flow_graph *graph, uint32_t block,
                                 uint32_t margin)
{
    const struct block *blocks = graph->blocks.items;
    struct extent extent = {.first = blocks[block].first, .end = blocks[block].end};
    for (uint32_t i = block; i-- && offset_of(decoded, extent.first) - offset_of(decoded, blocks[i].end) <= margin;)
        if (flow_graph_loop_has(graph, blocks[block].loop, i))
            extent.first = blocks[i].first;
    for (uint32_t i = block + 1;
         i < graph->blocks.count && offset_of(decoded, blocks[i].first) - offset_of(decoded, extent.end) <= margin; i++)
        if (flow_graph_loop_has(graph, blocks[block].loop, i))
            extent.end = blocks[i].end;
    return extent;
}

static void merge_into(extent_list *extents, const struct decoded_code *decoded, struct extent extent, uint32_t margin)
{
    while (extents->count &&
           offset_of(decoded, extent.first) <= (uint64_t)offset_of(decoded, vector_last(extents)->end) + margin) {
        struct extent last = extents->items[--extents->count];
        extent = extent_join(extent, last);
    }
    vector_push(extents, extent);
}

/* A region counts as a loop if most of its weight is in loops whose headers it holds. */
static void find_hot_loop(const struct decoded_code *decoded, const struct flow_graph *graph, struct extent *extent)
{
    uint64_t inside = 0, all = 0, most = 0;
    size_t at = vector_partition(&decoded->sampled, sampled, sampled->instruction < extent->first);
    for (; at < decoded->sampled.count && decoded->sampled.items[at].instruction < extent->end; at++) {
        const struct instruction_samples *sampled = &decoded->sampled.items[at];
        uint32_t loop = graph->blocks.items[flow_graph_block_of(graph, sampled->instruction)].loop;
        uint32_t header = loop == NO_INDEX ? NO_INDEX : graph->blocks.items[graph->loops.items[loop].header].first;
        uint64_t weight = sampled->blamed->weight;
        all += weight;
        if (header < extent->first || header >= extent->end)
            continue;
        inside += weight;
        extent->loop_header = weight > most ? header : extent->loop_header;
        most = MAX(most, weight);
    }
    extent->in_loop = inside > all / 2;
}

static extent_list find_extents(const struct report *report, const struct decoded_code *decoded,
                                const struct flow_graph *graph)
{
    uint32_t margin = report->options.merge_methods ? CODE_SIZE_LIMIT : report->options.merge_margin,
             last_loop = NO_INDEX, last_loop_end = 0;
    extent_list extents = {0};
    vector_each (sampled, &decoded->sampled) {
        struct extent extent = extent_of_blame(decoded, sampled);
        uint32_t block = flow_graph_block_of(graph, sampled->instruction);
        uint32_t loop = graph->blocks.count ? graph->blocks.items[block].loop : NO_INDEX;
        if (loop != NO_INDEX && (loop != last_loop || sampled->instruction >= last_loop_end)) {
            struct extent whole = loop_around(decoded, graph, block, margin);
            if (!graph->loops.items[loop].has_inner_loop || whole.end - whole.first <= OUTER_LOOP_LIMIT)
                extent = extent_join(extent, whole);
            last_loop = loop;
            last_loop_end = whole.end;
        }
        merge_into(&extents, decoded, extent, margin);
    }
    for (size_t i = 0; graph->blocks.count && i < extents.count; i++)
        find_hot_loop(decoded, graph, &extents.items[i]);
    return extents;
}

static uint32_t same_instruction(const struct decoded_code *from, uint32_t index, const struct decoded_code *to)
{
    return from == to ? index : (uint32_t)disassembly_find(&to->instructions, offset_of(from, index));
}

void regions_add(struct report *report, region_vector *to, const struct decoded_code *decoded,
                 const struct code_analysis *judge)
{
    if (decoded->code->missing) {
        vector_push(to, region_whole(&report->arena, decoded));
        return;
    }
    const struct decoded_code *judged = judge ? judge->decoded : decoded;
    AUTO(vector_free)
    extent_list extents = find_extents(report, judged, judge ? &judge->graph : &(struct flow_graph){0});
    vector_each (extent, &extents) {
        extent->first = same_instruction(judged, extent->first, decoded);
        extent->end = same_instruction(judged, extent->end, decoded);
        extent->loop_header = same_instruction(judged, extent->loop_header, decoded);
    }
    for (size_t i = 0; i < extents.count; i++) {
        uint32_t margin_end =
            i + 1 < extents.count ? extents.items[i + 1].first : (uint32_t)decoded->instructions.count;
        struct region region =
            region_of(&report->arena, decoded, extents.items[i], i ? extents.items[i - 1].end : 0, margin_end);
        if (tallies_have_any(region.tally, region.event_count))
            vector_push(to, region);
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
