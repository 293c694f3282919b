/* The parts of a text report that tell of wall time: a few lines of its head, and its threads. */
#pragma once

#include "view/text/text_view.h"

void text_print_times(struct text_view *view);
void text_print_threads(struct text_view *view);
