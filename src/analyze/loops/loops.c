#include "analyze/loops/loops.h"

#include "analyze/loops/loop_shape.h"

enum { OUTWARD_LIMIT = 32 };

typedef VECTOR(uint32_t) index_vector;

static void add_instruction(struct hot_loop *loop, const struct code_analysis *analysis, uint32_t index)
{
    const struct decoded_instruction *entry = &analysis->decoded->instructions.items[index];
    if (analysis->facts[index].is_slow_path) {
        loop->slow_count++;
        return;
    }
    loop->start = loop->instruction_count++ ? loop->start : entry->offset;
    loop->end = entry->offset + entry->instruction.length;
}

static bool comes_from(const struct line_table *lines, const struct line_frame *frame, uint32_t method)
{
    while (frame->method != method && frame->caller != NO_FRAME)
        frame = &lines->frames.items[frame->caller];
    return frame->method == method;
}

static bool holds_most(const struct code_analysis *analysis, const index_vector *body, uint32_t method)
{
    size_t inside = 0, all = 0;
    vector_each (index, body) {
        const struct line_frame *frame = analysis_frame(analysis, *index);
        all += frame != NULL;
        inside += frame && comes_from(analysis->decoded->lines, frame, method);
    }
    return 4 * inside >= 3 * all;
}

/*
 * A loop's source line is that of its jump back. That may be in an inlined call at the end of its body, so this goes
 * outwards to the method that holds most of the loop.
 */
static const struct frame *frame_of_loop(struct code_frames *frames, const struct code_analysis *analysis,
                                         uint32_t number, const index_vector *body)
{
    const struct flow_graph *graph = &analysis->graph;
    const struct block *header = &graph->blocks.items[graph->loops.items[number].header];
    uint32_t jump_back = header->first;
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        const struct block *from = &graph->blocks.items[graph->predecessors[header->first_predecessor + i]];
        if (from->loop == number && !analysis->facts[from->end - 1].is_slow_path)
            jump_back = from->end - 1;
    }
    const struct line_frame *stored = analysis_frame(analysis, jump_back);
    if (!stored)
        return NULL;
    const struct frame *frame = code_frames_at(frames, analysis->decoded->instructions.items[jump_back].offset);
    for (int depth = 0; frame->caller && depth < OUTWARD_LIMIT && !holds_most(analysis, body, stored->method);
         depth++) {
        stored = &analysis->decoded->lines->frames.items[stored->caller];
        frame = frame->caller;
    }
    return frame;
}

struct hot_loop *loops_describe(const struct code_analysis *analysis, struct code_frames *frames, struct arena *arena)
{
    size_t event_count = analysis->decoded->event_count;
    const struct flow_graph *graph = &analysis->graph;
    struct hot_loop *loops = arena_zeroed(arena, graph->loops.count + 1, sizeof *loops);
    AUTO_FREE index_vector *bodies = memory_zeroed(graph->loops.count, sizeof *bodies);
    for (size_t i = graph->loops.count; i--;) {
        const struct loop *loop = &graph->loops.items[i];
        struct hot_loop *parent = loop->parent == NO_INDEX ? NULL : &loops[loop->parent];
        struct tally *tallies = arena_zeroed(arena, 2 * event_count, sizeof *tallies);
        loops[i] = (struct hot_loop){
            .code = analysis->decoded->code,
            .header = analysis->decoded->instructions.items[graph->blocks.items[loop->header].first].offset,
            .parent = parent,
            .depth = parent ? parent->depth + 1 : 1,
            .has_inner_loop = loop->has_inner_loop,
            .tally = tallies,
            .total = tallies + event_count,
            .event_count = event_count,
        };
    }
    for (uint32_t i = 0; i < analysis->count; i++) {
        uint32_t own = analysis_block(analysis, i)->loop;
        if (own == NO_INDEX)
            continue;
        const struct instruction_samples *sampled = decoded_code_samples(analysis->decoded, i);
        if (sampled)
            tallies_add(loops[own].tally, sampled->blamed, event_count);
        if (!analysis->facts[i].is_slow_path)
            vector_push(&bodies[own], i);
        for (struct hot_loop *around = &loops[own]; around; around = around->parent) {
            add_instruction(around, analysis, i);
            around->goes_through_table |= analysis_block(analysis, i)->case_count > 0;
            if (sampled)
                tallies_add(around->total, sampled->blamed, event_count);
        }
    }
    for (uint32_t i = 0; i < graph->loops.count; i++) {
        loops[i].frame = frame_of_loop(frames, analysis, i, &bodies[i]);
        if (analysis->has_values && !loops[i].has_inner_loop && bodies[i].count)
            loop_find_shape(&loops[i], analysis, i, bodies[i].items, bodies[i].count);
        vector_free(&bodies[i]);
    }
    return loops;
}
