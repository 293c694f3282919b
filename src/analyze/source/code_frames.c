#include "analyze/source/code_frames.h"

void code_frames_open(struct code_frames *frames, const struct code *code, struct arena *arena)
{
    *frames = (struct code_frames){.code = code, .arena = arena};
    frames->lines_are_damaged = code->lines.size && !line_table_decode(code->lines, &frames->lines);
}

static struct frame *frame_for(struct code_frames *frames, uint32_t index)
{
    struct arena *arena = frames->arena;
    if (index == NO_FRAME)
        return NULL;
    if (!frames->made)
        frames->made = memory_zeroed(frames->lines.frames.count, sizeof *frames->made);
    if (!frames->made[index]) {
        const struct line_frame *stored = &frames->lines.frames.items[index];
        const struct line_method *method = &frames->lines.methods.items[stored->method];
        struct frame frame = {.method = arena_intern(arena, *method->name ? method->name : "[unnamed]"),
                              .signature = arena_intern(arena, method->signature),
                              .file = arena_intern(arena, method->file),
                              .line = stored->line,
                              .bci = stored->bci,
                              .bytecode = arena_intern(arena, stored->bytecode),
                              .caller = frame_for(frames, stored->caller)};
        frames->made[index] = arena_copy(arena, &frame, sizeof frame);
    }
    return frames->made[index];
}

struct frame *code_frames_at(struct code_frames *frames, uint32_t offset)
{
    struct frame *frame = frame_for(frames, line_table_frame_at(&frames->lines, offset));
    if (!frame && !frames->whole) {
        struct frame whole = {.method = frames->code->name, .signature = frames->code->signature, .bci = -1};
        frames->whole = arena_copy(frames->arena, &whole, sizeof whole);
    }
    return frame ? frame : frames->whole;
}

uint32_t code_frames_add(struct code_frames *frames, struct line_frame frame)
{
    uint32_t index = (uint32_t)frames->lines.frames.count;
    vector_push(&frames->lines.frames, frame);
    if (frames->made) {
        frames->made = memory_resize(frames->made, index + 1, sizeof *frames->made);
        frames->made[index] = NULL;
    }
    return index;
}

void code_frames_free(struct code_frames *frames)
{
    line_table_free(&frames->lines);
    free(frames->made);
    *frames = (struct code_frames){0};
}
