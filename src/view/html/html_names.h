/* The HTML report's strings, methods and frames, each stored once. */
#pragma once

#include "view/html/html_view.h"

/* Each returns an index into what html_write_names writes. NULL gives 0. */
uint64_t html_string(struct html_view *view, const char *text);
uint64_t html_frame(struct html_view *view, const struct frame *frame);

/* Call this after the last string has been added. */
void html_write_names(struct html_view *view);
