/* The table of deoptimisations, if there were any. */
#pragma once

#include "view/text/text_view.h"

void text_print_deoptimisations(struct text_view *view);
