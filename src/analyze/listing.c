#include "analyze/listing.h"

#include "recording/references.h"

/* The same frame of the table gives the same pointer, so a view can tell when the chain changes. */
static const struct frame *frame_for(struct arena *arena, const struct line_table *lines, const struct frame **made,
                                     uint32_t index)
{
    if (index == NO_FRAME)
        return NULL;
    if (!made[index]) {
        const struct line_frame *stored = &lines->frames.items[index];
        const struct line_method *method = &lines->methods.items[stored->method];
        struct frame frame = {arena_intern(arena, *method->name ? method->name : "[unnamed]"),
                              arena_intern(arena, method->signature),
                              arena_intern(arena, method->file),
                              stored->line,
                              stored->bci,
                              arena_intern(arena, stored->bytecode),
                              frame_for(arena, lines, made, stored->caller)};
        made[index] = arena_copy(arena, &frame, sizeof frame);
    }
    return made[index];
}

static struct bytes bytes_of(const struct study *study, size_t index)
{
    const struct decoded *decoded = &study->instructions.items[index];
    return (struct bytes){study->code->bytes.data + decoded->offset, decoded->instruction.length};
}

/* For a call, or a jump out of the code. */
static const char *target_name(const struct isa *isa, const struct study *study, size_t index)
{
    const struct decoded *decoded = &study->instructions.items[index];
    const struct instruction *instruction = &decoded->instruction;
    if (instruction->flow != FLOW_CALL && instruction->flow != FLOW_JUMP && instruction->flow != FLOW_BRANCH)
        return NULL;
    uint64_t target = instruction->target;
    if (!instruction->has_target) {
        struct bytes previous = index && !decoded->is_jump_target ? bytes_of(study, index - 1) : (struct bytes){0};
        target = isa->indirect_target(previous, bytes_of(study, index), instruction->address);
    }
    uint64_t offset = target - study->code->address;
    if (offset >= study->code->size)
        return references_find(study->code->references, target);
    bool is_recursive =
        instruction->flow == FLOW_CALL && instruction->has_target && offset <= study->code->entry_offset;
    return is_recursive ? study->code->name : NULL;
}

static void describe(struct report *report, const struct study *study, size_t index, struct listed_instruction *listed)
{
    struct arena *arena = &report->profile->arena;
    const struct isa *isa = report->profile->isa;
    listed->bytes = bytes_of(study, index).data;
    struct instruction_text text = isa_text(isa, &listed->instruction, listed->bytes, report->options.syntax);
    listed->mnemonic = arena_intern(arena, text.mnemonic);
    listed->operands = arena_intern(arena, text.operands);
    const char *target = target_name(isa, study, index);
    if (target)
        listed->notes = arena_copy(arena, &(struct note){"call", target}, sizeof(struct note));
}

void listing_fill(struct report *report, struct region *region, const struct study *study)
{
    struct arena *arena = &report->profile->arena;
    const disassembly *instructions = &study->instructions;
    size_t first = disassembly_find(instructions, region->start), end = disassembly_find(instructions, region->end);
    size_t margin = report->options.print_margin, tally_size = report->event_count * sizeof(struct tally);
    size_t from = MAX(first - MIN(first, margin), disassembly_find(instructions, region->margin_start));
    size_t to = MIN(end + margin, disassembly_find(instructions, region->margin_end));
    const struct tally *none = arena_zeroed(arena, 1, tally_size);
    AUTO_FREE const struct frame **frames = memory_zeroed(study->lines.frames.count, sizeof(void *));
    for (size_t i = from; i < to; i++) {
        const struct hit *hit = study_hit(study, i);
        struct listed_instruction listed = {
            .instruction = instructions->items[i].instruction,
            .offset = instructions->items[i].offset,
            .samples = hit ? arena_copy(arena, hit->samples, tally_size) : none,
            .blamed = hit ? arena_copy(arena, hit->blamed, tally_size) : none,
            .blame_is_uncertain = hit && hit->is_uncertain,
            .is_margin = i < first || i >= end,
            .frame = frame_for(arena, &study->lines, frames,
                               line_table_frame_at(&study->lines, instructions->items[i].offset)),
        };
        if (!study->code->missing)
            describe(report, study, i, &listed);
        vector_push(&region->listing, listed);
    }
}
