/* The parts of the text report that explain: loops, blocks, inline trees, and where the time goes. */
#include "analyze/report/tables.h"
#include "base/file.h"
#include "base/text.h"
#include "isa/operation.h"
#include "view/text/text_parts.h"

enum { TREE_ROW_LIMIT = 24, TREE_INDENT_LIMIT = 48 };

/* Of its compilation. */
#define SMALLEST_INLINED_SHARE 0.01

void text_add_loop_shape(struct buffer *out, const struct hot_loop *loop)
{
    buffer_printf(out, "%s instruction%s", text_count(loop->instruction_count).text, plural(loop->instruction_count));
    if (loop->vector_bits == VECTOR_SCALABLE)
        buffer_print(out, ", vectorised (SVE)");
    else if (loop->vector_bits)
        buffer_printf(out, ", vectorised (%u bits)", loop->vector_bits);
    else if (loop->has_shape)
        buffer_print(out, ", scalar");
    if (loop->unroll)
        buffer_printf(out, loop->unroll > 1 ? ", unrolled %u times" : ", not unrolled", loop->unroll);
    if (loop->has_inner_loop)
        buffer_print(out, ", with inner loops");
    if (loop->depth > 1)
        buffer_printf(out, ", depth %u", loop->depth);
}

void text_add_place(struct buffer *out, const char *file, uint32_t line)
{
    buffer_print(out, file ? path_base(file) : "");
    if (line)
        buffer_printf(out, "%s%u", file ? ":" : "line ", line);
    else
        buffer_print(out, file ? " (no line)" : "(no line)");
}

void text_add_notes(struct buffer *out, const struct listed_instruction *listed)
{
    for (const struct note *note = listed->notes; note; note = note->next)
        buffer_printf(out, "%s%s", note == listed->notes ? "" : ", ", note->text);
}

void text_print_loops(struct text_view *view, const struct region *region)
{
    struct page *page = &view->page;
    uint32_t shallowest = UINT32_MAX;
    vector_each (loop, &region->loops)
        if ((*loop)->header >= region->start && (*loop)->header < region->end)
            shallowest = MIN(shallowest, (*loop)->depth);
    vector_each (each, &region->loops) {
        const struct hot_loop *loop = *each;
        if (loop->header < region->start || loop->header >= region->end ||
            (double)loop->total->weight < SMALLEST_INLINED_SHARE * (double)region->tally->weight)
            continue;
        AUTO(buffer_free) struct buffer text = {0};
        if (loop->number)
            buffer_printf(&text, "loop %u", loop->number);
        buffer_printf(&text, "%s at +0x%02x: ", text.size ? "" : "loop", loop->header);
        text_add_loop_shape(&text, loop);
        text_print_figures(view, loop->total, false);
        page_pad(page, page->column + 2 + 2 * (size_t)MIN(loop->depth - shallowest, 8), 0);
        page_print(page, INK_NOTE, "%s", buffer_text(&text));
        page_end_line(page);
    }
}

static bool is_shown(const struct inline_tree *tree, const struct inline_node *node, uint64_t least)
{
    return node->total->weight >= least &&
           (double)node->total->weight >= SMALLEST_INLINED_SHARE * (double)tree->nodes->total->weight;
}

/* The least weight that leaves few enough rows. */
static uint64_t least_shown(const struct inline_tree *tree)
{
    for (uint64_t least = 1;; least += least / 4 + 1) {
        size_t rows = 0;
        for (size_t i = 0; i < tree->count; i++)
            rows += is_shown(tree, &tree->nodes[i], least);
        if (rows <= TREE_ROW_LIMIT || least > tree->nodes->total->weight / 2)
            return least;
    }
}

static void print_node(struct text_view *view, const struct inline_node *node)
{
    struct page *page = &view->page;
    AUTO(buffer_free) struct buffer place = {0};
    if (node->depth && node->line)
        text_add_place(&place, node->file, node->line);
    text_print_figures(view, node->total, false);
    text_print_figures(view, node->self, true);
    page_pad(page, page->column + 2 + MIN(2 * (size_t)node->depth, TREE_INDENT_LIMIT), 0);
    page_print_foreign(page, node->depth ? INK_PLAIN : INK_STRONG, node->method,
                       PAGE_WIDTH - MIN(place.size + 5, PAGE_WIDTH / 3));
    if (place.size) {
        page_print(page, INK_FAINT, "  at ");
        page_print_foreign(page, INK_SOURCE, buffer_text(&place), PAGE_WIDTH);
    }
}

void text_print_inline_trees(struct text_view *view)
{
    struct page *page = &view->page;
    bool has_title = false;
    vector_each (tree, &view->report->inline_trees) {
        uint64_t least = tree->count > 1 ? least_shown(tree) : UINT64_MAX;
        if (tree->count < 2 || !is_shown(tree, &tree->nodes[1], least))
            continue;
        page_end_line(page);
        if (!has_title)
            page_rule(page, "Inline Trees (with and without what each call inlined)");
        has_title = true;
        size_t hidden = 0;
        for (const struct inline_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
            hidden += !is_shown(tree, node, least);
            if (!is_shown(tree, node, least))
                continue;
            print_node(view, node);
            AUTO(buffer_free) struct buffer suffix = {0};
            if (!node->depth)
                text_add_compilation(&suffix, tree->code);
            page_print(page, INK_FAINT, "%s", page->column + suffix.size <= PAGE_WIDTH ? buffer_text(&suffix) : "");
            page_end_line(page);
        }
        if (hidden) {
            text_print_figures(view, NULL, true);
            text_print_figures(view, NULL, true);
            page_print(page, INK_FAINT, "    <%s cooler call%s>", text_count(hidden).text, plural(hidden));
            page_end_line(page);
        }
    }
}

void text_print_time_kinds(struct text_view *view)
{
    const struct report *report = view->report;
    struct page *page = &view->page;
    bool is_printed[TIME_KIND_COUNT] = {0};
    page_end_line(page);
    page_rule(page, "Where the Time Goes");
    for (size_t row = 0; row < TIME_KIND_COUNT; row++) {
        size_t best = TIME_KIND_COUNT;
        for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
            if (!is_printed[kind] &&
                (best == TIME_KIND_COUNT ||
                 tallies_compare(report->time_kinds[kind], report->time_kinds[best], report->event_count) < 0))
                best = kind;
        is_printed[best] = true;
        if (!tallies_have_any(report->time_kinds[best], report->event_count))
            continue;
        text_print_figures(view, report->time_kinds[best], false);
        page_print(page, INK_PLAIN, "  %-14s", time_kinds[best].title);
        page_print(page, INK_FAINT, "%s", time_kinds[best].explanation);
        page_end_line(page);
    }
    text_print_totals(view);
}
