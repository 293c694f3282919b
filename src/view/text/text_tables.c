#include "view/text/text_tables.h"

#include "base/text.h"
#include "view/common/phrases.h"
#include "view/text/text_time.h"

#include <inttypes.h>

enum { LABEL_WIDTH_LIMIT = 40 };

/* The map of overloads has these as second keys, beside a method's name. */
enum { FIRST_SIGNATURE, IS_OVERLOADED };

struct line {
    const struct tally *tally;
    struct buffer label, name, suffix;
};

struct section {
    const char *title, *noun;
    const void *items;
    size_t count;
    void (*describe)(const struct section *section, size_t index, struct line *line);
    const char *rest; /* This names the samples that are in no row, if there can be any. */
    struct map *overloaded;
};

static void add_origin(struct buffer *label, const char *origin, const struct code *code)
{
    buffer_print(label, origin);
    if (code && code->flags & CODE_HAS_TIER)
        buffer_printf(label, ", level %" PRIu64, code->tier);
}

static void describe_region(const struct section *section, size_t index, struct line *line)
{
    const struct region *region = (const struct region *)section->items + index;
    line->tally = region->tally;
    add_origin(&line->label, region->code->origin, region->code);
    buffer_print(&line->name, region->code->name);
    phrase_add_compilation(&line->suffix, region->code);
    if (region->code->gap)
        buffer_printf(&line->suffix, ", page 0x%" PRIx64, region->code->address);
    else if (!region->code->missing)
        buffer_printf(&line->suffix, ", %s+0x%x", region->is_loop ? "loop at " : "",
                      region->is_loop ? region->loop_start : region->start);
}

/* The signature is noise, unless it tells overloads apart. */
static void describe_method(const struct section *section, size_t index, struct line *line)
{
    const struct row *row = (const struct row *)section->items + index;
    line->tally = row->tally;
    if (row->origin)
        add_origin(&line->label, row->origin, row->code);
    buffer_print(&line->name, row->name);
    if (row->signature && map_get(section->overloaded, (uintptr_t)row->name, IS_OVERLOADED))
        buffer_print(&line->name, row->signature);
    if (row->code)
        phrase_add_compilation(&line->suffix, row->code);
}

static void describe_line(const struct section *section, size_t index, struct line *line)
{
    const struct row *row = (const struct row *)section->items + index;
    line->tally = row->tally;
    phrase_add_line(&line->label, row->file, row->line);
    buffer_print(&line->name, row->name);
}

static void describe_origin(const struct section *section, size_t index, struct line *line)
{
    const struct row *row = (const struct row *)section->items + index;
    line->tally = row->tally;
    buffer_print(&line->name, row->name);
}

static void describe_loop(const struct section *section, size_t index, struct line *line)
{
    const struct hot_loop *loop = ((struct hot_loop *const *)section->items)[index];
    line->tally = loop->tally;
    buffer_printf(&line->label, "loop %u", loop->number);
    buffer_print(&line->name, loop->code->name);
    if (loop->frame && loop->frame->line) {
        buffer_print(&line->name, ", ");
        phrase_add_line(&line->name, loop->frame->file, loop->frame->line);
    }
    buffer_print(&line->suffix, ": ");
    phrase_add_loop_shape(&line->suffix, loop);
}

static void describe_block(const struct section *section, size_t index, struct line *line)
{
    const struct hot_block *block = (const struct hot_block *)section->items + index;
    line->tally = block->tally;
    add_origin(&line->label, block->code->origin, block->code);
    buffer_print(&line->name, block->code->name);
    phrase_add_compilation(&line->suffix, block->code);
    buffer_printf(&line->suffix, ", +0x%02x, %u instruction%s", block->start, block->instruction_count,
                  plural(block->instruction_count));
    if (block->loop && block->loop->number)
        buffer_printf(&line->suffix, ", in loop %u", block->loop->number);
}

static void describe_wait(const struct section *section, size_t index, struct line *line)
{
    const struct wait_row *row = (const struct wait_row *)section->items + index;
    line->tally = &row->tally;
    phrase_add_line(&line->label, row->own->file, row->own->line);
    phrase_add_wait(&line->name, row);
}

static void find_overloads(const row_table *rows, struct map *overloaded)
{
    vector_each (row, rows) {
        uint64_t first = map_get(overloaded, (uintptr_t)row->name, FIRST_SIGNATURE),
                 own = (uintptr_t)row->signature + 1;
        map_set(overloaded, (uintptr_t)row->name, first && first != own ? IS_OVERLOADED : FIRST_SIGNATURE, own);
    }
}

static void print_totals(struct text_view *view)
{
    AUTO_FREE struct tally *total = memory_zeroed(view->report->event_count, sizeof *total);
    for (size_t i = 0; i < view->report->event_count; i++)
        total[i] = view->report->profile->events.items[i].total;
    page_rule(&view->page, NULL);
    text_print_figures(view, total, false);
    page_print(&view->page, INK_FAINT, "  <totals>");
    page_end_line(&view->page);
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
    if (!section->count)
        return;
    AUTO_FREE struct line *lines = memory_zeroed(shown, sizeof *lines);
    AUTO_FREE struct tally *rest = memory_zeroed(report->event_count, sizeof *rest);
    for (size_t i = 0; i < report->event_count; i++)
        rest[i] = report->profile->events.items[i].total;
    for (size_t i = 0; i < shown; i++) {
        section->describe(section, i, &lines[i]);
        label_width = MAX(label_width, MIN(page_measure(&view->page, buffer_text(&lines[i].label)), LABEL_WIDTH_LIMIT));
        for (size_t j = 0; j < report->event_count; j++)
            rest[j] = (struct tally){.samples = rest[j].samples - lines[i].tally[j].samples,
                                     .weight = rest[j].weight - lines[i].tally[j].weight};
    }
    page_end_line(&view->page);
    page_rule(&view->page, section->title);
    for (size_t i = 0; i < shown; i++)
        print_line(view, &lines[i], label_width);
    if (shown < section->count || tallies_have_any(rest, report->event_count)) {
        text_print_figures(view, rest, false);
        if (shown < section->count)
            page_print(&view->page, INK_FAINT, "  <%s other %s%s%s%s>", text_count(section->count - shown).text,
                       section->noun, plural(section->count - shown), section->rest ? ", and " : "",
                       section->rest ? section->rest : "");
        else
            page_print(&view->page, INK_FAINT, "  <%s>", section->rest);
        page_end_line(&view->page);
    }
    print_totals(view);
}

void text_print_tables(struct text_view *view)
{
    const struct report *report = view->report;
    const row_table *methods = view->options->by_compilation ? &report->compilations : &report->methods;
    AUTO(map_free) struct map overloaded = {0};
    find_overloads(methods, &overloaded);
    find_overloads(&report->innermost, &overloaded);
    const struct section sections[] = {
        {.title = "Hottest Regions",
         .noun = "region",
         .items = report->regions.items,
         .count = report->regions.count,
         .describe = describe_region},
        {.title = "Hottest Loops",
         .noun = "loop",
         .items = report->loops.items,
         .count = report->loops.count,
         .describe = describe_loop,
         .rest = "code outside loops or not examined"},
        {.title = "Hottest Blocks",
         .noun = "block",
         .items = report->blocks.items,
         .count = report->blocks.count,
         .describe = describe_block,
         .rest = "code that was not examined"},
        {.title = "Hottest Methods (after inlining)",
         .noun = "method",
         .items = methods->items,
         .count = methods->count,
         .describe = describe_method,
         .rest = NULL,
         .overloaded = &overloaded},
        {.title = "Hottest Innermost Methods",
         .noun = "method",
         .items = report->innermost.items,
         .count = report->innermost.count,
         .describe = describe_method,
         .rest = NULL,
         .overloaded = &overloaded},
        {.title = "Hottest Lines",
         .noun = "line",
         .items = report->lines.items,
         .count = report->lines.count,
         .describe = describe_line},
        {.title = "Distribution by Source",
         .noun = "source",
         .items = report->origins.items,
         .count = report->origins.count,
         .describe = describe_origin},
    };
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        print_section(view, &sections[i]);
    if (report->profile->selection.waits)
        return;
    text_print_time_kinds(view);
    print_totals(view);
    text_print_subjects(view);
}

void text_print_waits(struct text_view *view)
{
    print_section(view, &(struct section){.title = "Longest Waits",
                                          .noun = "wait",
                                          .items = view->report->waits.items,
                                          .count = view->report->waits.count,
                                          .describe = describe_wait,
                                          .rest = "waits without a stack"});
}
