/* Two versions of some hot code as text: what changed, and their instructions in one listing. */
#pragma once

#include "view/common/diff_view.h"
#include "view/common/page.h"

void diff_text_print_region(struct page *page, const struct diff *diff, size_t index,
                            const struct view_options *options);
