/* How the user wants a report or a diff laid out. */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>
#include <stddef.h>

enum figure_style { FIGURES_PERCENT, FIGURES_SAMPLES, FIGURES_PER_OPERATION };

/* It takes the start of a long result, which can then be dropped. It keeps any error to itself. */
struct view_drain {
    void (*take)(void *context, struct bytes part);
    void *context;
};

struct view_options {
    size_t top;       /* A table has at most this many rows; 0 is all. */
    size_t max_lines; /* A region's coolest instructions are folded beyond this many lines; 0 is no limit. */
    enum figure_style figures;
    bool no_assembly, no_inner_jumps, outer_jumps, by_compilation;
    bool unicode, colour;
    struct view_drain drain; /* If this is all zeros, a view leaves its whole result in its buffer. */
};

#define VIEW_DEFAULTS ((struct view_options){.top = 20, .max_lines = 400})
