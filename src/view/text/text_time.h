/* "Where the Time Goes" as text, and what lies behind its rows. */
#pragma once

#include "view/text/text_view.h"

void text_print_time_kinds(struct text_view *view);

/* Prints the fields, classes and call sites that have much time, unless the listings already show as much. */
void text_print_subjects(struct text_view *view);

/* Prints nothing unless --kind was given. */
void text_print_kind_instructions(struct text_view *view);
