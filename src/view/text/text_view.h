/* The state that the sections of a text report share, and its columns of figures. */
#pragma once

#include "view/common/page.h"
#include "view/common/report_view.h"

struct text_view {
    struct page page;
    const struct report *report;
    const struct view_options *options;
};

/* Prints a column for each event. A NULL tally gives blanks. */
void text_print_figures(struct text_view *view, const struct tally *tally, bool blank_zeros);
