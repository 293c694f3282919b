/* Text for a terminal: columns, colour, and the one way in for text that came from a profiled program. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

enum { PAGE_WIDTH = 120 };

enum ink { INK_PLAIN, INK_FAINT, INK_STRONG, INK_HOT, INK_WARM, INK_SOURCE, INK_NOTE };

/* Start with all zeros but for the first three fields. */
struct page {
    struct buffer *out;
    bool unicode, colour;
    size_t column;
};

/* For our own text, with no newline in it. */
void page_print(struct page *page, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);

/* For anyone else's. It is made printable, and loses its middle if it would go past the column `limit`. */
void page_print_foreign(struct page *page, enum ink ink, const char *text, size_t limit);

/* The columns that page_print_foreign would take without a limit. */
size_t page_measure(const struct page *page, const char *text);

/* Foreign text as a paragraph, whose further lines start at `indent`. */
void page_print_wrapped(struct page *page, const char *text, size_t indent);

void page_print_diagnostic(struct page *page, const char *code, const char *message);

/* Spaces up to a column, and always at least `gap`. */
void page_pad(struct page *page, size_t column, size_t gap);

void page_end_line(struct page *page);

/* "....[Title]......", or only dots. */
void page_rule(struct page *page, const char *title);

static inline const char *page_glyph(const struct page *page, const char *unicode, const char *ascii)
{
    return page->unicode ? unicode : ascii;
}
