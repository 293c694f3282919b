/* Ways to show a report. A view does no analysis. Each is one file, and one row in view.c. */
#pragma once

#include "analyze/report/report.h"
#include "base/buffer.h"

enum figure_style { FIGURES_PERCENT, FIGURES_SAMPLES, FIGURES_PER_OPERATION };

struct view_options {
    size_t top;       /* Rows of a table; 0 is all. */
    size_t max_lines; /* Of a region, beyond which its coolest instructions are folded. */
    enum figure_style figures;
    bool no_assembly, no_inner_jumps, outer_jumps, by_compilation;
    bool unicode, colour;
};

#define VIEW_DEFAULTS ((struct view_options){.top = 20, .max_lines = 400})

#define VIEW_NAMES "text|json|html|pprof|folded|asm"

struct view {
    const char *name;
    void (*render)(const struct report *report, const struct view_options *options, struct buffer *out);
    enum detail detail; /* What the profile must keep for it. */
    bool is_binary;
    bool is_export; /* Its readers will not see diagnostics. */
};

/* NULL if there is none of that name. */
const struct view *view_find(const char *name);

void text_render(const struct report *report, const struct view_options *options, struct buffer *out);
/* The report must list the loop that its options name. */
void asm_render(const struct report *report, const struct view_options *options, struct buffer *out);
void json_render(const struct report *report, const struct view_options *options, struct buffer *out);
void html_render(const struct report *report, const struct view_options *options, struct buffer *out);
void pprof_render(const struct report *report, const struct view_options *options, struct buffer *out);
void folded_render(const struct report *report, const struct view_options *options, struct buffer *out);
