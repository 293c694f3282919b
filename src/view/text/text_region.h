/* One region of the text report, as annotated assembly. */
#pragma once

#include "view/text/text_view.h"

/* `number` counts the listed regions from 1. */
void text_print_region(struct text_view *view, const struct region *region, size_t number);
