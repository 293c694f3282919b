/* Adds frames to a line table, each only once. */
#pragma once

#include "capture/symbols/demangle.h"
#include "recording/line_table.h"

/* Set `table`, and zero the rest. */
struct frame_set {
    struct line_table *table;
    struct map methods, frames;
};

/* Returns the frame's index in the table. Strings are told apart by their addresses, and must outlive the table. */
uint32_t frame_set_add(struct frame_set *set, uint32_t caller, struct method_name name, const char *file,
                       uint32_t line);

void frame_set_free(struct frame_set *set);
