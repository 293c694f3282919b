/* Where an instruction came from: its line, that line's text, and the calls that it was inlined through. */
#pragma once

#include "view/text/text_view.h"

/* Prints what goes at the start of each line. */
struct indent {
    void (*print)(const void *context);
    const void *context;
};

/* `frame` may be NULL. Beside source text, a chain of inlined calls is printed only if it is new to `shown_calls`. */
void text_print_frame(struct text_view *view, const struct code *code, const struct frame *frame,
                      struct map *shown_calls, struct indent indent);

/* Prints two spaces, and as much of a line of source as fits. */
void text_print_source(struct page *page, const char *line, bool is_newer);
