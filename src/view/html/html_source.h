/* The source text in the HTML report: only the lines near those that its code came from. */
#pragma once

#include "view/html/html_view.h"

/* Takes the frame's line into the page. Returns the number of its file, or 0 if that was not found. */
uint64_t html_source(struct html_view *view, const struct frame *frame);

/* Call this after the last frame has been added. */
void html_write_sources(struct html_view *view);
