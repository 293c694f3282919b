#include "view/text/text_callers.h"

#include "base/file.h"
#include "base/text.h"
#include "view/common/phrases.h"

enum { SHOWN_LIMIT = 5, SHORTEST_NAME = 20 };

/* A chain is shown only if it has this share of the region's samples. */
#define SMALLEST_SHOWN_SHARE 0.02

static void add_link(struct buffer *out, const struct chain_link *link, bool with_file)
{
    phrase_add_short_method(out, link->method, link->code);
    if (link->line && link->file && with_file)
        buffer_printf(out, " (%s:%u)", path_base(link->file), link->line);
    else if (link->line)
        buffer_printf(out, ":%u", link->line);
}

/* Names are cut as little as will do, and the longest first. */
static void print_chain(struct page *page, const struct caller_chain *chain)
{
    struct buffer texts[CHAIN_LIMIT] = {0};
    const char *joints[CHAIN_LIMIT] = {""};
    size_t widths[CHAIN_LIMIT] = {0}, longest = PAGE_WIDTH, needed;
    for (size_t i = 0; i < chain->link_count; i++) {
        add_link(&texts[i], &chain->links[i], i + 1 == chain->link_count);
        widths[i] = page_measure(page, buffer_text(&texts[i]));
        if (i)
            joints[i] =
                chain->links[i].follows_gap ? page_glyph(page, " ← … ← ", " < ... < ") : page_glyph(page, " ← ", " < ");
    }
    do {
        needed = page->column;
        for (size_t i = 0; i < chain->link_count; i++)
            needed += page_measure(page, joints[i]) + MIN(widths[i], longest);
    } while (needed > PAGE_WIDTH && --longest > SHORTEST_NAME);
    for (size_t i = 0; i < chain->link_count; i++) {
        page_print(page, INK_FAINT, "%s", joints[i]);
        page_print_foreign(page, INK_SOURCE, buffer_text(&texts[i]), page->column + longest);
        buffer_free(&texts[i]);
    }
}

void text_print_callers(struct text_view *view, const struct region *region)
{
    const struct report *report = view->report;
    struct page *page = &view->page;
    const chain_list *chains = &region->callers;
    AUTO_FREE struct tally *rest = memory_zeroed(report->event_count, sizeof *rest);
    size_t shown = 0;
    vector_each (chain, chains) {
        if (shown == SHOWN_LIMIT ||
            (double)chain->tally->weight < SMALLEST_SHOWN_SHARE * (double)region->tally->weight) {
            tallies_add(rest, chain->tally, report->event_count);
            continue;
        }
        shown++;
        text_print_figures(view, chain->tally, false);
        page_print(page, INK_FAINT, "  called from %s", chain->link_count ? "" : "<not known: the stack ends here>");
        print_chain(page, chain);
        page_end_line(page);
    }
    if (shown == chains->count)
        return;
    text_print_figures(view, rest, false);
    page_print(page, INK_FAINT, "  called from <%s %splace%s>", text_count(chains->count - shown).text,
               shown ? "other " : "", plural(chains->count - shown));
    page_end_line(page);
}
