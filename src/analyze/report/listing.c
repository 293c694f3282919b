#include "analyze/report/listing.h"

#include "analyze/code/text_code.h"
#include "analyze/report/loops.h"
#include "analyze/report/tables.h"
#include "analyze/source/origins.h"
#include "analyze/source/source_text.h"

static const struct note *notes_from(struct arena *arena, const struct finding *finding)
{
    const struct note *first = NULL, **link = &first;
    for (; finding; finding = finding->next) {
        struct note *note = arena_copy(
            arena, &(struct note){note_kinds[finding->kind].name, arena_intern(arena, finding->text)}, sizeof *note);
        *link = note;
        link = &note->next;
    }
    return first;
}

static void add_text(struct report *report, const struct study *study, uint32_t index, enum syntax syntax,
                     struct listed_instruction *listed)
{
    struct arena *arena = &report->profile->arena;
    listed->bytes = study->code->bytes.size ? study_bytes(study, index).data : NULL;
    struct instruction_text text = listed->bytes
                                       ? isa_text(report->profile->isa, &listed->instruction, listed->bytes, syntax)
                                       : text_code_at(&study->remarks, listed->offset);
    listed->mnemonic = arena_intern(arena, text.mnemonic);
    listed->operands = arena_intern(arena, text.operands);
}

static void add_source(struct report *report, const struct code *code, struct listed_instruction *listed)
{
    listed->frame = origins_at(report->origins, code, listed->offset);
    listed->source = source_text_find(report->source_text, code, listed->frame);
}

static void add_to_block(struct report *report, struct region *region, const struct listed_instruction *listed,
                         bool starts_block)
{
    if (starts_block || !region->blocks.count)
        vector_push(&region->blocks,
                    {region->code, listed->offset, .loop = listed->loop, .event_count = report->event_count,
                     .tally = arena_zeroed(&report->profile->arena, report->event_count, sizeof(struct tally))});
    vector_last(&region->blocks)->instruction_count++;
    tallies_add(vector_last(&region->blocks)->tally, listed->blamed, report->event_count);
}

static void add_loop(struct region *region, const struct hot_loop *loop, struct map *seen)
{
    if (!loop || map_get(seen, (uintptr_t)loop, 0))
        return;
    map_set(seen, (uintptr_t)loop, 0, 1);
    add_loop(region, loop->parent, seen);
    vector_push(&region->loops, loop);
}

void listing_fill(struct report *report, struct region *region, const struct insight *insight, enum syntax syntax)
{
    struct arena *arena = &report->profile->arena;
    const struct study *study = insight->study;
    const disassembly *instructions = &study->instructions;
    size_t first = disassembly_find(instructions, region->start), end = disassembly_find(instructions, region->end);
    size_t margin = report->options.print_margin, tally_size = report->event_count * sizeof(struct tally);
    size_t from = MAX(first - MIN(first, margin), disassembly_find(instructions, region->margin_start));
    size_t to = MIN(end + margin, disassembly_find(instructions, region->margin_end));
    const struct tally *none = arena_zeroed(arena, 1, tally_size);
    const struct hot_loop *loops = map_get_pointer(&report->loops_by_code, study->code->number, 0);
    loops = loops ? loops : loops_describe(report, insight);
    AUTO(map_free) struct map seen = {0};
    for (uint32_t i = (uint32_t)from; i < to; i++) {
        const struct hit *hit = study_hit(study, i);
        const struct block *block = insight_block(insight, i);
        struct listed_instruction listed = {
            .instruction = instructions->items[i].instruction,
            .offset = instructions->items[i].offset,
            .samples = hit ? arena_copy(arena, hit->samples, tally_size) : none,
            .blamed = hit ? arena_copy(arena, hit->blamed, tally_size) : none,
            .blame_is_uncertain = hit && hit->is_uncertain,
            .is_jump_target = instructions->items[i].is_jump_target,
            .is_margin = i < first || i >= end,
            .is_slow_path = insight->each[i].is_slow_path,
            .loop = block->loop == NO_INDEX ? NULL : &loops[block->loop],
            .notes = notes_from(arena, insight->each[i].findings),
            .note_kinds = insight->each[i].kinds,
        };
        if (insight_frame(insight, i))
            add_source(report, study->code, &listed);
        if (!study->code->missing)
            add_text(report, study, i, syntax, &listed);
        if (!study->code->missing && !listed.is_margin) {
            add_to_block(report, region, &listed, i == block->first);
            add_loop(region, listed.loop, &seen);
        }
        vector_push(&region->listing, listed);
    }
}
