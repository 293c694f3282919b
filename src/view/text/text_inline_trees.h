/* The section of the text report that shows what each listed compilation inlined. */
#pragma once

#include "view/text/text_view.h"

void text_print_inline_trees(struct text_view *view);
