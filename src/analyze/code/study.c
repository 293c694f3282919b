#include "analyze/code/study.h"

#include "analyze/code/call_targets.h"
#include "analyze/code/text_code.h"

/*
 * An interrupt is taken between instructions, so a sample has the address after the one that was slow. That one is
 * known only where there is a single way in: not at an entry or a jump's target, nor after a call.
 */
static bool previous_ran_before(const disassembly *instructions, size_t index)
{
    if (!index || instructions->items[index].is_jump_target)
        return false;
    enum flow flow = instructions->items[index - 1].instruction.flow;
    return flow == FLOW_NEXT || flow == FLOW_BRANCH;
}

static struct hit *hit_for(struct study *study, size_t event_count, uint32_t instruction)
{
    size_t at = vector_partition(&study->hits, hit, hit->instruction < instruction);
    if (at == study->hits.count || study->hits.items[at].instruction != instruction) {
        struct tally *tallies = arena_zeroed(&study->arena, 2 * event_count, sizeof *tallies);
        vector_push(&study->hits, {0});
        memmove(&study->hits.items[at + 1], &study->hits.items[at], (study->hits.count - 1 - at) * sizeof(struct hit));
        study->hits.items[at] = (struct hit){instruction, tallies, tallies + event_count};
    }
    return &study->hits.items[at];
}

static bool same_line(const struct line_table *lines, uint32_t a, uint32_t b)
{
    const struct line_frame *frames = lines->frames.items;
    return a == b ||
           (a != NO_FRAME && b != NO_FRAME && frames[a].method == frames[b].method && frames[a].line == frames[b].line);
}

/* An instruction is at most this long, so the one before a sample starts in these bytes. */
enum { LONGEST_INSTRUCTION = 15 };

static bool skid_may_cross_lines(const struct study *study)
{
    const struct line_table *lines = &study->lines;
    vector_each (spot, &study->code->spots) {
        uint32_t own = line_table_frame_at(lines, spot->offset);
        for (uint32_t back = 1; !spot->exact && lines->ranges.count && back <= MIN(spot->offset, LONGEST_INSTRUCTION);
             back++)
            if (!same_line(lines, own, line_table_frame_at(lines, spot->offset - back)))
                return true;
    }
    return false;
}

void study_open(struct study *study, const struct profile *profile, const struct code *code, bool is_cold)
{
    *study = (struct study){.code = code};
    study->lines_are_damaged = code->lines.size && !line_table_decode(code->lines, &study->lines);
    remarks_decode(code->remarks, &study->remarks);
    if (code->missing || (is_cold && !skid_may_cross_lines(study)))
        disassembly_sketch(code, &study->instructions);
    else if (!code->bytes.size)
        text_code_disassemble(code, &study->remarks, &study->instructions);
    else
        disassemble(profile->isa, code, &study->lines, &study->instructions);
    if (!is_cold)
        mark_calls_that_never_return(profile->isa, study);
    vector_each (spot, &code->spots) {
        uint32_t index = (uint32_t)disassembly_find(&study->instructions, spot->offset);
        bool moves = !spot->exact && previous_ran_before(&study->instructions, index);
        tally_add(&hit_for(study, profile->events.count, index - moves)->blamed[spot->event], spot->tally);
        struct hit *taken = hit_for(study, profile->events.count, index);
        tally_add(&taken->samples[spot->event], spot->tally);
        taken->is_uncertain |= !spot->exact && !moves;
    }
}

const struct hit *study_hit(const struct study *study, size_t instruction)
{
    size_t at = vector_partition(&study->hits, hit, hit->instruction < instruction);
    return at < study->hits.count && study->hits.items[at].instruction == instruction ? &study->hits.items[at] : NULL;
}

void study_close(struct study *study)
{
    line_table_free(&study->lines);
    vector_free(&study->instructions);
    vector_free(&study->hits);
    vector_free(&study->remarks);
    arena_free(&study->arena);
}
