#include "view/text/callers_view.h"

#include "analyze/report/tables.h"
#include "analyze/stacks/callers.h"
#include "base/file.h"
#include "base/text.h"

enum { SHOWN_LIMIT = 5, SHORTEST_NAME = 20 };

#define SMALLEST_SHOWN_SHARE 0.02

/* "HashMap::get" for "java.util.HashMap::get". */
static const char *short_name(const struct chain_link *link)
{
    const char *start = link->method;
    for (const char *at = start; link->code->kind == KIND_JIT && *at && !strchr(":(<[ /", *at); at++)
        start = *at == '.' ? at + 1 : start;
    return strstr(start, "::") ? start : link->method;
}

static void add_link(struct buffer *out, const struct chain_link *link, bool with_file)
{
    buffer_print(out, short_name(link));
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
    AUTO(vector_free) chain_list chains = callers_find(report, region);
    AUTO_FREE struct tally *rest = memory_zeroed(report->event_count, sizeof *rest);
    size_t shown = 0;
    vector_each (chain, &chains) {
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
    if (shown == chains.count)
        return;
    text_print_figures(view, rest, false);
    page_print(page, INK_FAINT, "  called from <%s %splace%s>", text_count(chains.count - shown).text,
               shown ? "other " : "", plural(chains.count - shown));
    page_end_line(page);
}

static void write_chain(struct json *json, const struct caller_chain *chain)
{
    json_open(json, NULL, '{');
    for (int weights = 0; weights < 2; weights++) {
        json_open(json, weights ? "weight" : "samples", '[');
        for (size_t i = 0; i < chain->event_count; i++)
            json_integer(json, NULL, weights ? chain->tally[i].weight : chain->tally[i].samples);
        json_close(json, ']');
    }
    json_open(json, "frames", '[');
    for (const struct chain_link *link = chain->links; link < chain->links + chain->link_count; link++) {
        json_open(json, NULL, '{');
        json_string(json, "method", link->method);
        json_string(json, "file", link->file);
        json_integer_or_null(json, "line", link->line, link->line);
        json_boolean(json, "follows_gap", link->follows_gap);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void json_write_callers(struct json *json, const struct report *report, const struct region *region)
{
    if (!report->profile->calls.has_stacks) {
        json_string(json, "callers", NULL);
        return;
    }
    AUTO(vector_free) chain_list chains = callers_find(report, region);
    json_open(json, "callers", '[');
    vector_each (chain, &chains)
        write_chain(json, chain);
    json_close(json, ']');
}
