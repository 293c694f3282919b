/* The lines below a region of the text report that say who calls it. */
#pragma once

#include "view/text/text_view.h"

/* Prints nothing if the samples have no stacks. */
void text_print_callers(struct text_view *view, const struct region *region);
