#include "analyze/study.h"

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

void study_open(struct study *study, const struct profile *profile, const struct code *code)
{
    *study = (struct study){.code = code};
    study->lines_are_damaged = code->lines.size && !line_table_decode(code->lines, &study->lines);
    disassemble(profile->isa, code, &study->lines, &study->instructions);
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
    arena_free(&study->arena);
}
