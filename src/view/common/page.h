/* Lays out text for a terminal, with columns and colour. Text from a profiled program gets in only as foreign text. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

enum { PAGE_WIDTH = 120 };

enum ink { INK_PLAIN, INK_FAINT, INK_STRONG, INK_HOT, INK_WARM, INK_SOURCE, INK_NOTE };

/* To start a page, set `out`, `unicode` and `colour`, and leave `column` at 0. */
struct page {
    struct buffer *out;
    bool unicode, colour;
    size_t column;
};

/* Prints hotasm's own text, which must have no newline in it. */
void page_print(struct page *page, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * Prints text from outside hotasm. It is made printable, and loses its middle if it would go past the column `limit`.
 */
void page_print_foreign(struct page *page, enum ink ink, const char *text, size_t limit);

/* Returns the number of columns that page_print_foreign would take without a limit. */
size_t page_measure(const struct page *page, const char *text);

/* Prints foreign text as a paragraph whose lines start at `indent` or later, and ends the last line. */
void page_print_wrapped(struct page *page, const char *text, size_t indent);

void page_print_diagnostic(struct page *page, const char *code, const char *message);

/* Prints spaces up to a column, and always at least `gap` of them. */
void page_pad(struct page *page, size_t column, size_t gap);

/* Ends the line, and drops the spaces at its end. */
void page_end_line(struct page *page);

/* Prints a line such as "....[Title]......", or only dots if `title` is NULL. */
void page_rule(struct page *page, const char *title);

static inline const char *page_glyph(const struct page *page, const char *unicode, const char *ascii)
{
    return page->unicode ? unicode : ascii;
}
