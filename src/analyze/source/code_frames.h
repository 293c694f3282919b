/* One piece of code's line table, and the frames that are made from it as they are needed. */
#pragma once

#include "analyze/model/frame.h"
#include "profile/model/code.h"
#include "recording/line_table.h"

struct code_frames {
    const struct code *code;
    struct arena *arena;
    struct line_table lines; /* It is empty if it was damaged. */
    bool lines_are_damaged;
    struct frame **made; /* It has an entry for each frame of the table. */
    struct frame *whole; /* This one stands for the instructions that have no line. */
};

/* `arena` is where the code's names are interned. The frames go there too, and so outlive code_frames_free. */
void code_frames_open(struct code_frames *frames, const struct code *code, struct arena *arena);

/* Returns the innermost frame. Where there is no line, that is a frame with the code's own name. */
NEVER_NULL struct frame *code_frames_at(struct code_frames *frames, uint32_t offset);

/* Adds a frame to the line table, and returns its index. Pointers into the table's frames become invalid. */
uint32_t code_frames_add(struct code_frames *frames, struct line_frame frame);

void code_frames_free(struct code_frames *frames);
