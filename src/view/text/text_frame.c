#include "view/text/text_frame.h"

#include "view/common/phrases.h"

static void print_chain(struct page *page, const struct code *code, const struct frame *frame)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (const struct frame *at = frame; at; at = at->caller) {
        text.size = 0;
        phrase_add_short_method(&text, at->method, code);
        if (at != frame && at->line)
            buffer_printf(&text, ":%u", at->line);
        size_t needed = page_measure(page, buffer_text(&text)), reserve = at->caller ? strlen(" < 999 more") : 0,
               left = 0;
        page_print(page, INK_FAINT, "%s", at == frame ? "  " : page_glyph(page, " ← ", " < "));
        if (at != frame && page->column + needed + reserve > PAGE_WIDTH) {
            for (; at; at = at->caller)
                left++;
            page_print(page, INK_FAINT, "%zu more", left);
            break;
        }
        page_print_foreign(page, at == frame ? INK_SOURCE : INK_FAINT, buffer_text(&text), PAGE_WIDTH - reserve);
    }
}

void text_print_source(struct page *page, const char *line, bool is_newer)
{
    const char *mark = is_newer ? "  (edited since)" : "";
    AUTO_FREE char *text = string_copy(line + strspn(line, " \t"));
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    page_print(page, INK_PLAIN, "  ");
    /* A line's start says more than its end. */
    const char *dots = page_glyph(page, "…", "...");
    size_t limit = PAGE_WIDTH - strlen(mark), length = strlen(text);
    bool is_cut = page->column + page_measure(page, text) > limit;
    text[MIN(length, (size_t)4 * PAGE_WIDTH)] = 0;
    for (length = strlen(text);
         is_cut && length && page->column + page_measure(page, text) + page_measure(page, dots) > limit;)
        text[--length] = 0;
    page_print_foreign(page, INK_SOURCE, text, limit);
    page_print(page, INK_SOURCE, "%s", is_cut ? dots : "");
    page_print(page, INK_WARM, "%s", mark);
}

void text_print_frame(struct text_view *view, const struct code *code, const struct frame *frame,
                      struct map *shown_calls, struct indent indent)
{
    struct page *page = &view->page;

    const char *line = frame_source_line(frame);
    uint64_t callers = 0;
    for (const struct frame *at = frame ? frame->caller : NULL; at; at = at->caller)
        callers = hash_bytes((uint64_t[]){callers, (uintptr_t)at->method, at->line}, 3 * sizeof(uint64_t));
    bool is_same_call = line && map_get(shown_calls, (uintptr_t)frame->method, callers);
    if (line)
        map_set(shown_calls, (uintptr_t)frame->method, callers, 1);
    AUTO(buffer_free) struct buffer location = {0};
    phrase_add_line(&location, frame ? frame->file : NULL, frame ? frame->line : 0);
    indent.print(indent.context);
    page_print_foreign(page, INK_SOURCE, buffer_text(&location), PAGE_WIDTH);
    if (frame && frame->caller && !is_same_call) {
        size_t column = page->column;
        print_chain(page, code, frame);
        if (line) {
            page_end_line(page);
            indent.print(indent.context);
            page_pad(page, MIN(column, PAGE_WIDTH / 2), 0);
        }
    }
    if (line)
        text_print_source(page, line, frame->source->is_newer);
    page_end_line(page);
}
