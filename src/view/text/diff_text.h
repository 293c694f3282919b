/* What the files of a diff's text view share. */
#pragma once

#include "view/diff_view.h"
#include "view/text/page.h"

void diff_text_print_region(struct page *page, const struct diff *diff, size_t index,
                            const struct view_options *options);
