#include "analyze/report/loops.h"

#include "analyze/report/tables.h"
#include "analyze/source/origins.h"

enum { OUTWARD_LIMIT = 32 };

typedef VECTOR(uint32_t) index_vector;

static void add_instruction(struct hot_loop *loop, const struct insight *insight, uint32_t index)
{
    const struct decoded *decoded = &insight->study->instructions.items[index];
    if (insight->each[index].is_slow_path) {
        loop->slow_count++;
        return;
    }
    loop->start = loop->instruction_count++ ? loop->start : decoded->offset;
    loop->end = decoded->offset + decoded->instruction.length;
}

static bool comes_from(const struct line_table *lines, const struct line_frame *frame, uint32_t method)
{
    while (frame->method != method && frame->caller != NO_FRAME)
        frame = &lines->frames.items[frame->caller];
    return frame->method == method;
}

static bool holds_most(const struct insight *insight, const index_vector *body, uint32_t method)
{
    size_t inside = 0, all = 0;
    vector_each (index, body) {
        const struct line_frame *frame = insight_frame(insight, *index);
        all += frame != NULL;
        inside += frame && comes_from(&insight->study->lines, frame, method);
    }
    return 4 * inside >= 3 * all;
}

/* Where it turns. That may be in a call at the end of its body, so go outwards to the method that holds most of it. */
static const struct frame *frame_of_loop(struct report *report, const struct insight *insight, uint32_t number,
                                         const index_vector *body)
{
    const struct flow_graph *graph = &insight->graph;
    const struct block *header = &graph->blocks.items[graph->loops.items[number].header];
    uint32_t turn = header->first;
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        const struct block *from = &graph->blocks.items[graph->predecessors[header->first_predecessor + i]];
        if (from->loop == number && !insight->each[from->end - 1].is_slow_path)
            turn = from->end - 1;
    }
    const struct line_frame *stored = insight_frame(insight, turn);
    if (!stored)
        return NULL;
    const struct frame *frame =
        origins_at(report->origins, insight->study->code, insight->study->instructions.items[turn].offset);
    for (int depth = 0; frame->caller && depth < OUTWARD_LIMIT && !holds_most(insight, body, stored->method); depth++) {
        stored = &insight->study->lines.frames.items[stored->caller];
        frame = frame->caller;
    }
    return frame;
}

struct hot_loop *loops_describe(struct report *report, const struct insight *insight)
{
    struct arena *arena = &report->profile->arena;
    const struct flow_graph *graph = &insight->graph;
    struct hot_loop *loops = arena_zeroed(arena, graph->loops.count + 1, sizeof *loops);
    AUTO_FREE index_vector *bodies = memory_zeroed(graph->loops.count, sizeof *bodies);
    for (size_t i = graph->loops.count; i--;) {
        const struct loop *loop = &graph->loops.items[i];
        struct hot_loop *parent = loop->parent == NO_INDEX ? NULL : &loops[loop->parent];
        struct tally *tallies = arena_zeroed(arena, 2 * report->event_count, sizeof *tallies);
        loops[i] = (struct hot_loop){
            .code = insight->study->code,
            .header = insight->study->instructions.items[graph->blocks.items[loop->header].first].offset,
            .parent = parent,
            .depth = parent ? parent->depth + 1 : 1,
            .has_inner_loop = loop->has_inner_loop,
            .tally = tallies,
            .total = tallies + report->event_count,
            .event_count = report->event_count,
        };
    }
    for (uint32_t i = 0; i < insight->count; i++) {
        uint32_t own = insight_block(insight, i)->loop;
        if (own == NO_INDEX)
            continue;
        const struct hit *hit = study_hit(insight->study, i);
        if (hit)
            tallies_add(loops[own].tally, hit->blamed, report->event_count);
        if (!insight->each[i].is_slow_path)
            vector_push(&bodies[own], i);
        for (struct hot_loop *around = &loops[own]; around; around = around->parent) {
            add_instruction(around, insight, i);
            if (hit)
                tallies_add(around->total, hit->blamed, report->event_count);
        }
    }
    for (uint32_t i = 0; i < graph->loops.count; i++) {
        loops[i].frame = frame_of_loop(report, insight, i, &bodies[i]);
        if (insight->has_values && !loops[i].has_inner_loop && bodies[i].count)
            loop_find_shape(&loops[i], insight, i, bodies[i].items, bodies[i].count);
        vector_free(&bodies[i]);
    }
    return loops;
}

void loops_add(struct report *report, const struct insight *insight)
{
    struct hot_loop *loops = loops_describe(report, insight);
    map_set_pointer(&report->loops_by_code, insight->study->code->number, 0, loops);
    for (size_t i = 0; i < insight->graph.loops.count; i++)
        if (loops[i].instruction_count && tallies_have_any(loops[i].tally, report->event_count))
            vector_push(&report->loops, &loops[i]);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_loop *a = *(struct hot_loop *const *)left, *b = *(struct hot_loop *const *)right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->header, b->header);
    return 0;
}

void loops_sort(struct report *report)
{
    vector_sort(&report->loops, hottest_first);
    for (size_t i = 0; i < report->loops.count; i++)
        report->loops.items[i]->number = (uint32_t)i + 1;
}
