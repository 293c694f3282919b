#include "view/text/text_inline_trees.h"

#include "base/text.h"
#include "view/common/phrases.h"

enum { TREE_ROW_LIMIT = 24, TREE_INDENT_LIMIT = 48 };

/* An inlined call is shown only if it has this share of its compilation's samples. */
#define SMALLEST_INLINED_SHARE 0.01

static bool is_shown(const struct inline_tree *tree, const struct inline_node *node, uint64_t least)
{
    return node->total->weight >= least &&
           (double)node->total->weight >= SMALLEST_INLINED_SHARE * (double)tree->nodes->total->weight;
}

/* Returns the least weight that a call must have for the tree to fit its rows. */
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
    AUTO(buffer_free) struct buffer location = {0};
    if (node->depth && node->line)
        phrase_add_line(&location, node->file, node->line);
    text_print_figures(view, node->total, false);
    text_print_figures(view, node->self, true);
    page_pad(page, page->column + 2 + MIN(2 * (size_t)node->depth, TREE_INDENT_LIMIT), 0);
    page_print_foreign(page, node->depth ? INK_PLAIN : INK_STRONG, node->method,
                       PAGE_WIDTH - MIN(location.size + 5, PAGE_WIDTH / 3));
    if (location.size) {
        page_print(page, INK_FAINT, "  at ");
        page_print_foreign(page, INK_SOURCE, buffer_text(&location), PAGE_WIDTH);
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
                phrase_add_compilation(&suffix, tree->code);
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
