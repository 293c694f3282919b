#include "analyze/code/decoded_code.h"

#include "analyze/code/text_code.h"

/*
 * An interrupt is taken between instructions, so a sample has the address after the one that was slow. That one is
 * known only where there is a single way in: not at an entry or a jump's target, nor after a call.
 */
static bool previous_ran_before(const struct decoded_code *decoded, size_t index)
{
    const disassembly *instructions = &decoded->instructions;
    if (!index || instructions->items[index].is_jump_target ||
        instructions->items[index].offset == decoded->code->entry_offset)
        return false;
    enum flow flow = instructions->items[index - 1].instruction.flow;
    return flow == FLOW_NEXT || flow == FLOW_BRANCH;
}

/* By the layout alone, blame goes back at most this many bytes: past the longest instruction, and some padding. */
enum { LAYOUT_REACH = 24 };

/* Padding takes no time, so blame goes past it. */
static uint32_t culprit_by_layout(const struct decoded_code *decoded, uint32_t index)
{
    const struct decoded_instruction *instructions = decoded->instructions.items;
    if (instructions[index].instruction.repeats)
        return index;
    for (uint32_t at = index;
         previous_ran_before(decoded, at) && instructions[index].offset - instructions[at - 1].offset <= LAYOUT_REACH;
         at--)
        if (!instructions[at - 1].instruction.is_padding)
            return at - 1;
    return index;
}

static struct instruction_samples *samples_for(struct decoded_code *decoded, uint32_t instruction)
{
    size_t at = vector_partition(&decoded->sampled, sampled, sampled->instruction < instruction);
    if (at == decoded->sampled.count || decoded->sampled.items[at].instruction != instruction) {
        struct tally *tallies = arena_zeroed(&decoded->arena, 2 * decoded->event_count, sizeof *tallies);
        vector_push(&decoded->sampled, {0});
        memmove(&decoded->sampled.items[at + 1], &decoded->sampled.items[at],
                (decoded->sampled.count - 1 - at) * sizeof(struct instruction_samples));
        decoded->sampled.items[at] = (struct instruction_samples){.instruction = instruction,
                                                                  .culprit = culprit_by_layout(decoded, instruction),
                                                                  .samples = tallies,
                                                                  .blamed = tallies + decoded->event_count};
    }
    return &decoded->sampled.items[at];
}

static bool same_line(const struct line_table *lines, uint32_t a, uint32_t b)
{
    const struct line_frame *frames = lines->frames.items;
    return a == b ||
           (a != NO_FRAME && b != NO_FRAME && frames[a].method == frames[b].method && frames[a].line == frames[b].line);
}

bool skid_may_cross_lines(const struct code *code, const struct line_table *lines)
{
    vector_each (address, &code->sampled_addresses) {
        uint32_t own = line_table_frame_at(lines, address->offset);
        for (uint32_t back = 1; !address->exact && lines->ranges.count && back <= MIN(address->offset, LAYOUT_REACH);
             back++)
            if (!same_line(lines, own, line_table_frame_at(lines, address->offset - back)))
                return true;
    }
    return false;
}

/* An instruction is blamed only as far as the event's precision tells which one it was. */
static uint32_t culprit_of(const struct decoded_code *decoded, const struct instruction_samples *taken, uint16_t event,
                           bool is_exact)
{
    /* A missed branch has retired by the time that it costs, so even exact samples of time fall after it. */
    bool follows_miss = !event && taken->blames_miss;
    if ((is_exact && !follows_miss) || profile_event_hides_cause(&decoded->events[event]))
        return taken->instruction;
    if (profile_event_is_periodic(&decoded->events[event]))
        return taken->culprit;
    return is_exact ? taken->instruction : culprit_by_layout(decoded, taken->instruction);
}

static bool stays_uncertain(const struct decoded_code *decoded, const struct instruction_samples *taken, uint16_t event,
                            bool is_exact)
{
    /* The mark is about the first event, so another's skid must not set it. */
    if (profile_event_hides_cause(&decoded->events[event]))
        return !event;
    return !is_exact && !taken->is_own_culprit;
}

void decoded_code_move_blame(struct decoded_code *decoded)
{
    vector_each (sampled, &decoded->sampled) {
        memset(sampled->blamed, 0, decoded->event_count * sizeof *sampled->blamed);
        sampled->is_uncertain = false;
    }
    vector_each (address, &decoded->code->sampled_addresses) {
        uint32_t index = (uint32_t)disassembly_find(&decoded->instructions, address->offset);
        struct instruction_samples *taken = samples_for(decoded, index);
        uint32_t culprit = culprit_of(decoded, taken, address->event, address->exact);
        taken->is_uncertain |= culprit == index && stays_uncertain(decoded, taken, address->event, address->exact);
        tally_add(&samples_for(decoded, culprit)->blamed[address->event], address->tally);
    }
    size_t kept = 0;
    vector_each (sampled, &decoded->sampled)
        if (tallies_have_any(sampled->samples, 2 * decoded->event_count))
            decoded->sampled.items[kept++] = *sampled;
    decoded->sampled.count = kept;
}

void decoded_code_copy_blame(struct decoded_code *decoded, const struct decoded_code *model)
{
    vector_each (sampled, &decoded->sampled) {
        uint32_t offset = decoded->instructions.items[sampled->instruction].offset;
        const struct instruction_samples *same =
            decoded_code_samples(model, disassembly_index_at(&model->instructions, offset));
        size_t culprit =
            same ? disassembly_index_at(&decoded->instructions, model->instructions.items[same->culprit].offset)
                 : SIZE_MAX;
        if (culprit == SIZE_MAX)
            continue;
        sampled->culprit = (uint32_t)culprit;
        sampled->is_own_culprit = same->is_own_culprit;
        sampled->blames_miss = same->blames_miss;
    }
    decoded_code_move_blame(decoded);
}

static void place_samples(struct decoded_code *decoded)
{
    vector_each (address, &decoded->code->sampled_addresses) {
        uint32_t index = (uint32_t)disassembly_find(&decoded->instructions, address->offset);
        struct instruction_samples *taken = samples_for(decoded, index);
        tally_add(&taken->samples[address->event], address->tally);
        taken->is_own_culprit = decoded->instructions.items[index].instruction.repeats;
    }
    decoded_code_move_blame(decoded);
}

void decoded_code_sketch(struct decoded_code *decoded, const struct profile *profile, const struct code *code,
                         const struct line_table *lines)
{
    *decoded = (struct decoded_code){
        .code = code, .lines = lines, .events = profile->events.items, .event_count = profile->events.count};
    disassembly_sketch(code, &decoded->instructions);
    place_samples(decoded);
}

void decoded_code_open(struct decoded_code *decoded, const struct profile *profile, const struct code *code,
                       const struct line_table *lines, struct decoder *decoder)
{
    *decoded = (struct decoded_code){
        .code = code, .lines = lines, .events = profile->events.items, .event_count = profile->events.count};
    remarks_decode(code->remarks, &decoded->remarks);
    if (code->missing)
        disassembly_sketch(code, &decoded->instructions);
    else if (!code->bytes.size)
        text_code_disassemble(code, &decoded->remarks, &decoded->instructions);
    else
        disassemble(decoder, code, lines, &decoded->instructions);
    disassembly_find_table_jumps(code, &decoded->instructions, &decoded->table_jumps);
    place_samples(decoded);
}

struct path_culprit decoded_code_blame(const struct decoded_code *decoded, const struct call_path *path)
{
    size_t index = disassembly_find(&decoded->instructions, path->offset);
    const struct instruction_samples *sampled = decoded_code_samples(decoded, index);
    if (!sampled)
        return (struct path_culprit){.instruction = index};
    size_t culprit = culprit_of(decoded, sampled, path->event, path->exact);
    return (struct path_culprit){.instruction = culprit,
                                 .is_uncertain =
                                     culprit == index && stays_uncertain(decoded, sampled, path->event, path->exact)};
}

struct instruction_text decoded_code_text(const struct decoded_code *decoded, const struct isa *isa, size_t instruction,
                                          enum syntax syntax)
{
    const struct decoded_instruction *entry = &decoded->instructions.items[instruction];
    if (!decoded->code->bytes.size)
        return text_code_at(&decoded->remarks, entry->offset);
    return isa_text(isa, &entry->instruction, decoded->code->bytes.data + entry->offset, syntax);
}

const struct instruction_samples *decoded_code_samples(const struct decoded_code *decoded, size_t instruction)
{
    size_t at = vector_partition(&decoded->sampled, sampled, sampled->instruction < instruction);
    return at < decoded->sampled.count && decoded->sampled.items[at].instruction == instruction
               ? &decoded->sampled.items[at]
               : NULL;
}

void decoded_code_free(struct decoded_code *decoded)
{
    vector_free(&decoded->instructions);
    vector_free(&decoded->table_jumps);
    vector_free(&decoded->sampled);
    vector_free(&decoded->remarks);
    arena_free(&decoded->arena);
    *decoded = (struct decoded_code){0};
}
