#include "view/text/text_deoptimisations.h"

#include "base/file.h"
#include "base/text.h"

/* Every program has a few of these while it warms up, so beyond the first rows only those that repeat are shown. */
enum { FEW_ROWS = 3, OFTEN = 10, COUNT_WIDTH = 11, NAME_COLUMN = 2 * COUNT_WIDTH + 2 };

static void print_counts(struct page *page, uint64_t discards, uint64_t traps)
{
    page_print(page, INK_PLAIN, "%*s%*s  ", COUNT_WIDTH, discards ? text_count(discards).text : "", COUNT_WIDTH,
               traps ? text_count(traps).text : "");
}

static void print_row(struct page *page, const struct deoptimisation_row *row)
{
    const struct deoptimisation_record *record = &row->first;
    print_counts(page, row->discards, row->traps);
    page_print_foreign(page, INK_PLAIN, record->method, PAGE_WIDTH);
    AUTO(buffer_free) struct buffer text = {0};
    deoptimisation_add_reason(&text, record);
    if (record->site_file && record->site_line)
        buffer_printf(&text, " at %s:%llu", path_base(record->site_file), (unsigned long long)record->site_line);
    else if (record->site_method && record->site_method != record->method)
        buffer_printf(&text, " in %s", record->site_method);
    if (page->column + 2 + page_measure(page, buffer_text(&text)) > PAGE_WIDTH)
        page_end_line(page);
    page_pad(page, NAME_COLUMN + 2, 2);
    page_print_foreign(page, INK_NOTE, buffer_text(&text), PAGE_WIDTH);
    page_end_line(page);
}

void text_print_deoptimisations(struct text_view *view)
{
    const deoptimisation_table *rows = &view->report->deoptimisations;
    struct page *page = &view->page;
    if (!rows->count)
        return;
    page_end_line(page);
    page_rule(page, "Deoptimisations");
    page_print(page, INK_FAINT, "%*s%*s", COUNT_WIDTH, "thrown away", COUNT_WIDTH, "traps");
    page_end_line(page);
    size_t limit = view->options->top, shown = 0;
    uint64_t other_discards = 0, other_traps = 0;
    bool is_inferred = false;
    vector_each (row, rows) {
        if (!limit || (shown < limit && (shown < FEW_ROWS || MAX(row->discards, row->traps) >= OFTEN))) {
            print_row(page, row);
            is_inferred |= !row->is_logged;
            shown++;
        } else {
            other_discards += row->discards;
            other_traps += row->traps;
        }
    }
    if (shown < rows->count) {
        print_counts(page, other_discards, other_traps);
        page_print(page, INK_FAINT, "<%s other place%s>", text_count(rows->count - shown).text,
                   plural(rows->count - shown));
        page_end_line(page);
    }
    if (!is_inferred)
        return;
    page_print(page, INK_FAINT, "  Inferred from recompilations. For the JVM's own account, record with --jit-log.");
    page_end_line(page);
}
