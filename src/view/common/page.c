#include "view/common/page.h"

#include "base/text.h"

enum { SHORTEST_CUT = 16 };

static size_t width_of(const char *text, size_t size)
{
    size_t width = 0;
    for (size_t i = 0; i < size; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void add(struct page *page, enum ink ink, const char *text, size_t size)
{
    static const char *const codes[] = {[INK_FAINT] = "\033[2m", [INK_STRONG] = "\033[1m",  [INK_HOT] = "\033[1;31m",
                                        [INK_WARM] = "\033[33m", [INK_SOURCE] = "\033[36m", [INK_NOTE] = "\033[32m"};
    bool coloured = page->colour && ink != INK_PLAIN && size;
    buffer_print(page->out, coloured ? codes[ink] : "");
    buffer_add(page->out, text, size);
    buffer_print(page->out, coloured ? "\033[m" : "");
    page->column += width_of(text, size);
}

void page_print(struct page *page, enum ink ink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    add(page, ink, text, strlen(text));
}

static const char *skip_columns(const char *text, size_t count)
{
    while (count--)
        text_next(&text);
    return text;
}

void page_print_foreign(struct page *page, enum ink ink, const char *text, size_t limit)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text, !page->unicode);
    text = buffer_text(&printable);
    size_t width = width_of(text, printable.size), room = MAX(limit - MIN(limit, page->column), SHORTEST_CUT);
    if (width > room) {
        /* The end of a name says more than its start. */
        const char *dots = page_glyph(page, "…", "...");
        size_t kept = room - width_of(dots, strlen(dots)), head = kept * 2 / 5;
        add(page, ink, text, (size_t)(skip_columns(text, head) - text));
        add(page, INK_FAINT, dots, strlen(dots));
        text = skip_columns(text, width - (kept - head));
    }
    add(page, ink, text, strlen(text));
}

size_t page_measure(const struct page *page, const char *text)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text, !page->unicode);
    return width_of(buffer_text(&printable), printable.size);
}

void page_print_wrapped(struct page *page, const char *text, size_t indent)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text, !page->unicode);
    bool is_first = true;
    for (const char *word = buffer_text(&printable); *(word += strspn(word, " ")); is_first = false) {
        size_t size = strcspn(word, " ");
        if (!is_first && page->column + 1 + width_of(word, size) > PAGE_WIDTH)
            page_end_line(page);
        page_pad(page, indent, page->column && !is_first);
        add(page, INK_PLAIN, word, size);
        word += size;
    }
    page_end_line(page);
}

void page_print_diagnostic(struct page *page, const char *code, const char *message)
{
    page_print_foreign(page, INK_WARM, code, PAGE_WIDTH);
    page_print(page, INK_PLAIN, ": ");
    page_print_wrapped(page, message, 4);
}

void page_pad(struct page *page, size_t column, size_t gap)
{
    size_t count = MAX(column - MIN(column, page->column), gap);
    memset(buffer_reserve(page->out, count), ' ', count);
    page->out->size += count;
    page->column += count;
}

void page_end_line(struct page *page)
{
    while (page->out->size && page->out->data[page->out->size - 1] == ' ')
        page->out->size--;
    buffer_add_byte(page->out, '\n');
    page->column = 0;
}

void page_rule(struct page *page, const char *title)
{
    char dots[PAGE_WIDTH];
    memset(dots, '.', sizeof dots);
    if (title) {
        add(page, INK_FAINT, dots, 4);
        page_print(page, INK_STRONG, "[%s]", title);
    }
    add(page, INK_FAINT, dots, PAGE_WIDTH - MIN(page->column, PAGE_WIDTH));
    page_end_line(page);
}
