/* The instructions of one piece of code, or some of them, for the HTML report. */
#pragma once

#include "view/html/html_view.h"

/* Writes them as members of the code's object. */
void html_write_listing(struct html_view *view, const struct code_excerpt *excerpt);
