/* The text report's tables. Each has a label column, a name column, one row for all the rest, and a total. */
#pragma once

#include "view/text/text_view.h"

void text_print_tables(struct text_view *view);

/* Prints nothing unless the report is of waits. */
void text_print_waits(struct text_view *view);
