/* The text report's tables. Each has a label column, a name column, the rest in one row, and a total. */
#include "base/file.h"
#include "base/text.h"
#include "view/text_parts.h"

#include <inttypes.h>

enum { LABEL_WIDTH_LIMIT = 40 };

struct line {
    const struct tally *tally;
    struct buffer label, name, suffix;
};

struct section {
    const char *title, *noun;
    const void *items;
    size_t count;
    void (*describe)(const struct section *section, size_t index, struct line *line);
};

static void add_source(struct buffer *label, const char *source, const struct code *code)
{
    buffer_print(label, source);
    if (code && code->flags & CODE_HAS_TIER)
        buffer_printf(label, ", level %" PRIu64, code->tier);
}

static void describe_region(const struct section *section, size_t index, struct line *line)
{
    const struct region *region = (const struct region *)section->items + index;
    line->tally = region->tally;
    add_source(&line->label, region->code->source, region->code);
    buffer_print(&line->name, region->code->name);
    text_add_compilation(&line->suffix, region->code);
    if (region->code->gap)
        buffer_printf(&line->suffix, ", page 0x%" PRIx64, region->code->address);
    else if (!region->code->missing)
        buffer_printf(&line->suffix, ", %s+0x%x", region->is_loop ? "loop at " : "",
                      region->is_loop ? region->loop_start : region->start);
}

/* The signature is noise, unless it tells overloads apart. */
static void describe_method(const struct section *section, size_t index, struct line *line)
{
    const struct row *rows = section->items, *row = &rows[index];
    line->tally = row->tally;
    if (row->source)
        add_source(&line->label, row->source, row->code);
    buffer_print(&line->name, row->name);
    for (size_t i = 0; row->signature && i < section->count; i++) {
        if (rows[i].name == row->name && rows[i].signature != row->signature) {
            buffer_print(&line->name, row->signature);
            break;
        }
    }
    if (row->code)
        text_add_compilation(&line->suffix, row->code);
}

static void describe_line(const struct section *section, size_t index, struct line *line)
{
    const struct row *row = (const struct row *)section->items + index;
    line->tally = row->tally;
    buffer_print(&line->label, row->file ? path_base(row->file) : "");
    if (row->line)
        buffer_printf(&line->label, "%s%u", row->file ? ":" : "line ", row->line);
    else
        buffer_print(&line->label, row->file ? " (no line)" : "(no line)");
    buffer_print(&line->name, row->name);
}

static void describe_source(const struct section *section, size_t index, struct line *line)
{
    const struct row *row = (const struct row *)section->items + index;
    line->tally = row->tally;
    buffer_print(&line->name, row->name);
}

static void print_line(struct text_view *view, struct line *line, size_t label_width)
{
    struct page *page = &view->page;
    text_print_figures(view, line->tally, false);
    size_t label_start = page->column + 2;
    if (label_width) {
        page_pad(page, label_start, 0);
        page_print_foreign(page, INK_SOURCE, buffer_text(&line->label), label_start + label_width);
    }
    page_pad(page, label_start + label_width + (label_width ? 2 : 0), 2);
    page_print_foreign(page, INK_PLAIN, buffer_text(&line->name), PAGE_WIDTH - MIN(line->suffix.size, PAGE_WIDTH));
    page_print(page, INK_FAINT, "%s", buffer_text(&line->suffix));
    page_end_line(page);
    buffer_free(&line->label);
    buffer_free(&line->name);
    buffer_free(&line->suffix);
}

static void print_section(struct text_view *view, const struct section *section)
{
    const struct report *report = view->report;
    size_t top = view->options->top, shown = top ? MIN(top, section->count) : section->count, label_width = 0;
    AUTO_FREE struct line *lines = memory_zeroed(shown, sizeof *lines);
    AUTO_FREE struct tally *total = memory_zeroed(2 * report->event_count, sizeof *total);
    struct tally *rest = total + report->event_count;
    for (size_t i = 0; i < report->event_count; i++)
        total[i] = rest[i] = report->profile->events.items[i].total;
    for (size_t i = 0; i < shown; i++) {
        section->describe(section, i, &lines[i]);
        label_width = MAX(label_width, MIN(page_measure(&view->page, buffer_text(&lines[i].label)), LABEL_WIDTH_LIMIT));
        for (size_t j = 0; j < report->event_count; j++)
            rest[j] =
                (struct tally){rest[j].samples - lines[i].tally[j].samples, rest[j].weight - lines[i].tally[j].weight};
    }
    page_end_line(&view->page);
    page_rule(&view->page, section->title);
    for (size_t i = 0; i < shown; i++)
        print_line(view, &lines[i], label_width);
    if (shown < section->count) {
        text_print_figures(view, rest, false);
        page_print(&view->page, INK_FAINT, "  <%s other %s%s>", text_count(section->count - shown).text, section->noun,
                   plural(section->count - shown));
        page_end_line(&view->page);
    }
    page_rule(&view->page, NULL);
    text_print_figures(view, total, false);
    page_print(&view->page, INK_FAINT, "  <totals>");
    page_end_line(&view->page);
}

void text_print_tables(struct text_view *view)
{
    const struct report *report = view->report;
    const table *methods = view->options->by_compilation ? &report->compilations : &report->methods;
    const struct section sections[] = {
        {"Hottest Regions", "region", report->regions.items, report->regions.count, describe_region},
        {"Hottest Methods (after inlining)", "method", methods->items, methods->count, describe_method},
        {"Hottest Innermost Methods", "method", report->innermost.items, report->innermost.count, describe_method},
        {"Hottest Lines", "line", report->lines.items, report->lines.count, describe_line},
        {"Distribution by Source", "source", report->sources.items, report->sources.count, describe_source},
    };
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        print_section(view, &sections[i]);
}
