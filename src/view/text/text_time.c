#include "view/text/text_time.h"

#include "base/text.h"
#include "view/common/phrases.h"

#define SMALLEST_PART 0.005
#define SMALLEST_SUBJECT 0.002
#define SMALLEST_TELLING_SUBJECT 0.005

enum { SUBJECT_LIMIT = 10, FEWEST_SUBJECT_SAMPLES = 8, SUBJECT_WIDTH = 50, TEXT_WIDTH = 42 };

/* Puts the indexes of `count` rows in `order`, the hottest first. */
static void sort_rows(struct tally *const *rows, size_t count, size_t event_count, size_t *order)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at && tallies_compare(rows[i], rows[order[at - 1]], event_count) < 0; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

/* A part's figures stand to the right of the column, so that the column still adds up. */
static void print_parts(struct text_view *view, enum time_kind kind)
{
    const struct report *report = view->report;
    size_t order[TIME_PART_COUNT];
    sort_rows(report->time_totals.parts, TIME_PART_COUNT, report->event_count, order);
    for (size_t i = 0; i < TIME_PART_COUNT; i++) {
        const struct kind_info *part = &time_parts[order[i]];
        if (part->time != kind || !part->name ||
            report_share(report, report->time_totals.parts[order[i]], 0) < SMALLEST_PART)
            continue;
        text_print_figures(view, NULL, false);
        page_print(&view->page, INK_FAINT, "    %s", page_glyph(&view->page, "·", "-"));
        text_print_figures(view, report->time_totals.parts[order[i]], false);
        page_print(&view->page, INK_PLAIN, "  %-16s", part->title);
        page_print_foreign(&view->page, INK_FAINT, part->explanation, PAGE_WIDTH);
        page_end_line(&view->page);
    }
}

void text_print_time_kinds(struct text_view *view)
{
    const struct report *report = view->report;
    struct page *page = &view->page;
    size_t order[TIME_KIND_COUNT];
    sort_rows(report->time_kinds, TIME_KIND_COUNT, report->event_count, order);
    page_end_line(page);
    page_rule(page, "Where the Time Goes");
    for (size_t i = 0; i < TIME_KIND_COUNT; i++) {
        if (!tallies_have_any(report->time_kinds[order[i]], report->event_count))
            continue;
        text_print_figures(view, report->time_kinds[order[i]], false);
        page_print(page, INK_PLAIN, "  %-14s", time_kinds[order[i]].title);
        page_print_foreign(page, INK_FAINT, time_kinds[order[i]].explanation, PAGE_WIDTH);
        page_end_line(page);
        print_parts(view, (enum time_kind)order[i]);
    }
}

static bool is_notable(const struct report *report, const struct subject_row *row, double smallest)
{
    return report_share(report, row->tally, 0) >= smallest && row->tally->samples >= FEWEST_SUBJECT_SAMPLES;
}

/* A total says nothing new where listings hold most of the time, or where it is all one instruction's. */
static bool subjects_tell_something(const struct report *report)
{
    double listed = 0;
    vector_each (region, &report->regions)
        if (100 * report_share(report, region->tally, 0) >= REPORT_DEFAULTS.threshold)
            listed += report_share(report, region->tally, 0);
    vector_each (row, &report->time_totals.subjects)
        if (listed < 0.5 && is_notable(report, row, SMALLEST_TELLING_SUBJECT) && row->instruction_count > 1)
            return true;
    return false;
}

static void print_subject(struct text_view *view, const struct subject_row *row)
{
    static const char *const labels[SUBJECT_KIND_COUNT] = {"field", "allocating", "checking for", "calling"};
    struct page *page = &view->page;
    text_print_figures(view, row->tally, false);
    page_print(page, INK_PLAIN, "  %-14s", labels[row->kind]);
    size_t end = page->column + SUBJECT_WIDTH;
    bool is_long = row->name && page_measure(page, row->name) > SUBJECT_WIDTH - 2;
    page_print_foreign(page, INK_PLAIN,
                       is_long                    ? text_skip_package(row->name, SIZE_MAX)
                       : row->name                ? row->name
                       : row->has_several_callees ? "several methods"
                                                  : "through a table or a pointer",
                       end);
    page_pad(page, end, 2);
    AUTO(buffer_free) struct buffer where = {0};
    if (row->kind != SUBJECT_CALL_SITE && row->instruction_count > 1)
        buffer_printf(&where, "%u places, most ", row->instruction_count);
    if (row->frame && row->frame->line) {
        buffer_print(&where, "at ");
        phrase_add_line(&where, row->frame->file, row->frame->line);
    } else if (row->frame) {
        buffer_printf(&where, "in %s", row->frame->method);
    } else {
        buffer_print(&where, "from any site");
    }
    page_print_foreign(page, INK_FAINT, buffer_text(&where), PAGE_WIDTH);
    page_end_line(page);
}

void text_print_subjects(struct text_view *view)
{
    const struct report *report = view->report;
    if (!subjects_tell_something(report))
        return;
    page_end_line(&view->page);
    page_rule(&view->page, "Hottest Fields, Classes and Calls");
    size_t left = view->options->top ? MIN(view->options->top, SUBJECT_LIMIT) : SIZE_MAX;
    vector_each (row, &report->time_totals.subjects)
        if (left && (!view->options->top || is_notable(report, row, SMALLEST_SUBJECT))) {
            print_subject(view, row);
            left--;
        }
}

static void print_instruction(struct text_view *view, const struct kind_instruction *listed)
{
    struct page *page = &view->page;
    AUTO(buffer_free) struct buffer text = {0};
    text_print_figures(view, listed->tally, false);
    page_print(page, INK_FAINT, "    +0x%-5x", listed->offset);
    size_t end = page->column + TEXT_WIDTH;
    buffer_printf(&text, "%-6s %s", listed->mnemonic ? listed->mnemonic : "(no code)",
                  listed->operands ? listed->operands : "");
    page_print_foreign(page, INK_PLAIN, buffer_text(&text), end);
    page_pad(page, end, 2);
    AUTO(buffer_free) struct buffer notes = {0};
    if (listed->frame->line)
        phrase_add_line(&notes, listed->frame->file, listed->frame->line);
    for (const struct note *note = listed->notes; note; note = note->next)
        buffer_printf(&notes, "%s%s", note != listed->notes ? ", " : listed->frame->line ? "  " : "", note->text);
    page_print_foreign(page, INK_NOTE, buffer_text(&notes), PAGE_WIDTH);
    page_end_line(page);
}

/* Prints a heading for the code of the first instruction, and then all of the `count` that are in that code. */
static void print_instructions_of_code(struct text_view *view, const struct kind_instruction *first, size_t count)
{
    AUTO(buffer_free) struct buffer heading = {0};
    buffer_printf(&heading, "%s, %s", first->code->origin, first->code->name);
    phrase_add_compilation(&heading, first->code);
    text_print_figures(view, NULL, false);
    page_pad(&view->page, 0, 2);
    page_print_foreign(&view->page, INK_STRONG, buffer_text(&heading), PAGE_WIDTH);
    page_end_line(&view->page);
    for (size_t i = 0; i < count; i++)
        if (first[i].code == first->code)
            print_instruction(view, &first[i]);
}

void text_print_kind_instructions(struct text_view *view)
{
    const struct report *report = view->report;
    if (!report->options.kind.is_set)
        return;
    struct time_class row = report->options.kind.row;
    const struct kind_instruction *all = report->time_totals.instructions.items;
    size_t count = report->time_totals.instructions.count,
           shown = view->options->top ? MIN(view->options->top, count) : count;
    AUTO_FREE char *title = string_format("Instructions: %s%s%s", time_kinds[row.kind].title, row.part ? ", " : "",
                                          row.part ? time_parts[row.part].title : "");
    page_end_line(&view->page);
    page_rule(&view->page, title);
    AUTO(map_free) struct map printed = {0};
    AUTO_FREE struct tally *rest = memory_zeroed(report->event_count, sizeof *rest);
    for (size_t i = 0; i < count; i++) {
        if (i >= shown)
            tallies_add(rest, all[i].tally, report->event_count);
        else if (!map_get(&printed, all[i].code->number, 0))
            print_instructions_of_code(view, &all[i], shown - i);
        map_set(&printed, all[i].code->number, 0, 1);
    }
    if (shown < count) {
        text_print_figures(view, rest, false);
        page_print(&view->page, INK_FAINT, "  <%s other instruction%s; --top 0 lists all>",
                   text_count(count - shown).text, plural(count - shown));
        page_end_line(&view->page);
    }
    page_rule(&view->page, NULL);
    text_print_figures(view, row.part ? report->time_totals.parts[row.part] : report->time_kinds[row.kind], false);
    page_print(&view->page, INK_FAINT, "  <total>");
    page_end_line(&view->page);
}
