#include "analyze/source/origins.h"

#include "base/text.h"

struct code_origins {
    struct line_table lines;
    const struct frame **made, *whole;
};

static struct code_origins *origins_of(struct origins *origins, const struct code *code)
{
    struct code_origins *known = map_get_pointer(&origins->by_code, code->number, 0);
    if (!known) {
        known = memory_zeroed(1, sizeof *known);
        line_table_decode(code->lines, &known->lines);
        known->made = memory_zeroed(known->lines.frames.count, sizeof(void *));
        map_set_pointer(&origins->by_code, code->number, 0, known);
    }
    return known;
}

static const struct frame *frame_for(struct arena *arena, struct code_origins *known, uint32_t index)
{
    if (index == NO_FRAME)
        return NULL;
    if (!known->made[index]) {
        const struct line_frame *stored = &known->lines.frames.items[index];
        const struct line_method *method = &known->lines.methods.items[stored->method];
        struct frame frame = {.method = arena_intern(arena, *method->name ? method->name : "[unnamed]"),
                              .signature = arena_intern(arena, method->signature),
                              .file = arena_intern(arena, method->file),
                              .line = stored->line,
                              .bci = stored->bci,
                              .bytecode = arena_intern(arena, stored->bytecode),
                              .caller = frame_for(arena, known, stored->caller)};
        known->made[index] = arena_copy(arena, &frame, sizeof frame);
    }
    return known->made[index];
}

const struct frame *origins_at(struct origins *origins, const struct code *code, uint32_t offset)
{
    struct arena *arena = &origins->profile->arena;
    struct code_origins *known = origins_of(origins, code);
    const struct frame *frame = frame_for(arena, known, line_table_frame_at(&known->lines, offset));
    if (!frame && !known->whole)
        known->whole = arena_copy(arena, &(struct frame){code->name, code->signature, .bci = -1}, sizeof *frame);
    return frame ? frame : known->whole;
}

const struct frame *origins_of_call(struct origins *origins, const struct call_site *site)
{
    struct arena *arena = &origins->profile->arena;
    if (!text_equal(site->code->source, "interpreter"))
        return origins_at(origins, site->code, site->offset);
    if (!origins->interpreted)
        origins->interpreted =
            arena_copy(arena, &(struct frame){arena_intern(arena, "[interpreted]"), .bci = -1}, sizeof(struct frame));
    return origins->interpreted;
}

void origins_free(struct origins *origins)
{
    struct code_origins *known;
    for (size_t at = 0; (known = map_next_pointer(&origins->by_code, &at));) {
        line_table_free(&known->lines);
        free(known->made);
        free(known);
    }
    map_free(&origins->by_code);
}

size_t blame_path(const struct study *study, const struct call_path *path)
{
    size_t index = disassembly_find(&study->instructions, path->offset);
    return index - (!path->exact && !study_hit(study, index)->is_uncertain);
}

uint32_t *blame_paths(const struct profile *profile)
{
    const struct calls *calls = &profile->calls;
    uint32_t *offsets = memory_zeroed(calls->paths.count, sizeof *offsets);
    vector_each (code, &profile->codes) {
        const struct call_path *path = calls_next_path(calls, *code, NULL);
        if (!path)
            continue;
        AUTO(study_close) struct study study;
        study_open(&study, profile, *code, false);
        for (; path; path = calls_next_path(calls, *code, path))
            offsets[path - calls->paths.items] = study.instructions.items[blame_path(&study, path)].offset;
    }
    return offsets;
}
