#include "analyze/report/listing.h"

struct note *notes_copy(const struct note *notes, struct arena *arena, struct arena *names)
{
    struct note *first = NULL, **link = &first;
    for (const struct note *note = notes; note; note = note->next) {
        *link = arena_copy(arena, &(struct note){.kind = note->kind, .text = arena_intern(names, note->text)},
                           sizeof *note);
        link = &(*link)->next;
    }
    return first;
}

static void add_text(const struct profile *profile, const struct decoded_code *decoded, uint32_t index,
                     enum syntax syntax, struct listed_instruction *listed)
{
    struct instruction_text text = decoded_code_text(decoded, profile->isa, index, syntax);
    listed->bytes = decoded->code->bytes.size ? decoded_code_bytes(decoded, index).data : NULL;
    listed->mnemonic = arena_intern(&profile->store->arena, text.mnemonic);
    listed->operands = arena_intern(&profile->store->arena, text.operands);
}

static void add_frame(struct analysis_cache *cache, const struct code *code, struct listed_instruction *listed)
{
    struct frame *frame = analysis_cache_frame_at(cache, code, listed->offset);
    source_finder_attach(cache->sources, code, frame);
    listed->frame = frame;
}

static void add_to_block(struct arena *arena, struct region *region, const struct listed_instruction *listed,
                         bool starts_block)
{
    if (starts_block || !region->blocks.count)
        vector_push(&region->blocks, {.code = region->code,
                                      .start = listed->offset,
                                      .loop = listed->loop,
                                      .event_count = region->event_count,
                                      .tally = arena_zeroed(arena, region->event_count, sizeof(struct tally))});
    vector_last(&region->blocks)->instruction_count++;
    tallies_add(vector_last(&region->blocks)->tally, listed->blamed, region->event_count);
}

static void add_loop(struct region *region, const struct hot_loop *loop, struct map *seen)
{
    if (!loop || map_get(seen, (uintptr_t)loop, 0))
        return;
    map_set(seen, (uintptr_t)loop, 0, 1);
    add_loop(region, loop->parent, seen);
    vector_push(&region->loops, loop);
}

void listing_fill(struct analysis_cache *cache, struct arena *arena, struct region *region, enum syntax syntax,
                  size_t margin)
{
    const struct code *code = region->code;
    const struct code_analysis *analysis = analysis_cache_analyze(cache, code);
    const struct decoded_code *decoded = analysis->decoded;
    const disassembly *instructions = &decoded->instructions;
    size_t first = disassembly_find(instructions, region->start), end = disassembly_find(instructions, region->end);
    size_t from = MAX(first - MIN(first, margin), disassembly_find(instructions, region->margin_start));
    size_t to = MIN(end + margin, disassembly_find(instructions, region->margin_end));
    size_t tally_size = region->event_count * sizeof(struct tally);
    const struct tally *none = arena_zeroed(arena, 1, tally_size);
    AUTO(map_free) struct map seen = {0};
    for (uint32_t i = (uint32_t)from; i < to; i++) {
        const struct instruction_samples *sampled = decoded_code_samples(decoded, i);
        struct listed_instruction listed = {
            .instruction = instructions->items[i].instruction,
            .offset = instructions->items[i].offset,
            .samples = sampled ? arena_copy(arena, sampled->samples, tally_size) : none,
            .blamed = sampled ? arena_copy(arena, sampled->blamed, tally_size) : none,
            .blame_is_uncertain = sampled && sampled->is_uncertain,
            .is_jump_target = instructions->items[i].is_jump_target,
            .is_margin = i < first || i >= end,
            .is_slow_path = analysis->facts[i].is_slow_path,
            .is_in_chain = analysis->facts[i].is_in_chain,
            .loop = analysis_loop(analysis, i),
            .notes = notes_copy(analysis->facts[i].notes, arena, &cache->profile->store->arena),
            .note_kinds = analysis->facts[i].kinds,
            .observed = analysis->facts[i].observed,
        };
        if (analysis_frame(analysis, i))
            add_frame(cache, code, &listed);
        if (!code->missing)
            add_text(cache->profile, decoded, i, syntax, &listed);
        if (!code->missing && !listed.is_margin) {
            add_to_block(arena, region, &listed, i == analysis_block(analysis, i)->first);
            add_loop(region, listed.loop, &seen);
        }
        vector_push(&region->listing, listed);
    }
}
