/* What the files of the text view share. */
#pragma once

#include "view/text/page.h"
#include "view/view.h"

struct text_view {
    struct page page;
    const struct report *report;
    const struct view_options *options;
};

/* One column an event. With NULL, blanks. */
void text_print_figures(struct text_view *view, const struct tally *tally, bool blank_zeros);

/* ", OSR at bci 2, compile id 644", or less. */
void text_add_compilation(struct buffer *out, const struct code *code);

/* "File.java:12", or what there is of that. */
void text_add_place(struct buffer *out, const char *file, uint32_t line);

/* "16 instructions, scalar, unrolled 4 times", or less. */
void text_add_loop_shape(struct buffer *out, const struct hot_loop *loop);

/* "array length, null check". */
void text_add_notes(struct buffer *out, const struct listed_instruction *listed);

/* The rule and the row that end a table. */
void text_print_totals(struct text_view *view);

/*
 * The lines that say where an instruction came from. `indent` prints what goes before each. Beside source text, a chain
 * of inlined calls is printed only if it is not yet in `shown_calls`.
 */
struct indent {
    void (*print)(const void *context);
    const void *context;
};
void text_print_origin(struct text_view *view, const struct code *code, const struct listed_instruction *listed,
                       struct map *shown_calls, struct indent indent);

void text_print_loops(struct text_view *view, const struct region *region);
void text_print_inline_trees(struct text_view *view);
void text_print_time_kinds(struct text_view *view);
void text_print_region(struct text_view *view, const struct region *region, size_t number);
void text_print_tables(struct text_view *view);
