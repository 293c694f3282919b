/* What the files of the text view share. */
#pragma once

#include "view/page.h"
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

void text_print_region(struct text_view *view, const struct region *region, size_t number);
void text_print_tables(struct text_view *view);
