/* Writes counts as a table for a terminal. */
#include "base/text.h"
#include "view/common/counts_view.h"

#include <math.h>

enum { COUNT_WIDTH = 18, NAME_WIDTH_LIMIT = 44 };

static void print_head(const struct count_summary *summary, struct page *page)
{
    const struct counts *counts = &summary->counts;
    page_print(page, INK_PLAIN, "Counts of ");
    page_print_foreign(page, INK_STRONG, counts->command ? counts->command : "a process", PAGE_WIDTH);
    page_end_line(page);
    AUTO(buffer_free) struct buffer line = {0};
    if (counts->runs.count > 1)
        buffer_printf(&line, "Means of %zu runs, with 95%% confidence intervals: ", counts->runs.count);
    buffer_print(&line, text_duration(summary->duration).text);
    if (counts->window)
        buffer_printf(&line, " in %g %s window%s", summary->windows, counts->window, summary->windows == 1 ? "" : "s");
    if (summary->operations > 0)
        buffer_printf(&line, ", %s operations", text_count((uint64_t)round(summary->operations)).text);
    if (summary->windows > 0)
        buffer_printf(&line, "; error bound %s (marks were read %s late)",
                      text_share(summary->lateness, summary->duration).text, text_duration(summary->lateness).text);
    page_print_wrapped(page, buffer_text(&line), 0);
    page_end_line(page);
}

static void add_details(const struct count_summary *summary, size_t index, struct buffer *out)
{
    const struct event_summary *event = &summary->events.items[index];
    vector_each (figure, &summary->derived) {
        if (figure->event == index && figure->is_share)
            buffer_printf(out, "%.2f%% %s; ", 100 * figure->value, figure->description);
        else if (figure->event == index)
            buffer_printf(out, "%.3f %s; ", figure->value, figure->description);
    }
    double on_all = 0;
    for (size_t i = 0; i < event->pmu_count; i++)
        on_all += (double)event->pmus[i].value;
    for (size_t i = 0; i < event->pmu_count; i++)
        buffer_printf(out, "%s on %s; ", text_share((double)event->pmus[i].value, on_all).text, event->pmus[i].pmu);
    if (event->is_scaled)
        buffer_printf(out, "scaled from %s of the time; ", text_share(event->running, 1).text);
    if (event->is_partial)
        buffer_printf(out, "counted %s of the time; ", text_share(event->running, 1).text);
    if (event->kernel_refused)
        buffer_print(out, "user only; ");
    if (event->reason)
        buffer_printf(out, "%s; ", event->reason);
    out->size -= MIN(out->size, strlen("; "));
}

static void print_per_operation(const struct event_summary *event, struct page *page)
{
    const char *unit = event->is_time ? "ns/op" : "/op  ";
    bool is_tiny = event->per_operation > 0 && event->per_operation < 0.01;
    page_print(page, INK_STRONG, is_tiny ? " %14.2e %s" : " %14.3f %s", event->per_operation, unit);
}

static void print_event(const struct count_summary *summary, size_t index, size_t name_width, struct page *page)
{
    const struct event_summary *event = &summary->events.items[index];
    if (event->status)
        page_print(page, INK_FAINT, "%*s", COUNT_WIDTH,
                   event->status == COUNT_UNSUPPORTED ? "<unsupported>" : "<not counted>");
    else
        page_print(page, INK_STRONG, "%*s", COUNT_WIDTH,
                   (event->is_time ? text_duration(event->count) : text_count((uint64_t)round(event->count))).text);
    if (event->interval >= 0)
        page_print(page, INK_PLAIN, " %s%6.2f%%", page_glyph(page, " ±", "+-"),
                   event->count > 0 ? 100 * event->interval / event->count : 0);
    page_pad(page, COUNT_WIDTH + 2 + (summary->counts.runs.count > 1 ? 10 : 0), 2);
    size_t name_end = page->column + name_width;
    page_print_foreign(page, INK_SOURCE, event->name, PAGE_WIDTH);
    page_pad(page, name_end, 0);
    if (summary->operations > 0 && !event->status)
        print_per_operation(event, page);
    AUTO(buffer_free) struct buffer details = {0};
    add_details(summary, index, &details);
    page_print_wrapped(page, buffer_text(&details), page->column + 2);
}

void counts_render_text(const struct count_summary *summary, struct page *page)
{
    print_head(summary, page);
    size_t name_width = 0;
    vector_each (event, &summary->events)
        name_width = MAX(name_width, MIN(page_measure(page, event->name), NAME_WIDTH_LIMIT));
    for (size_t i = 0; i < summary->events.count; i++)
        print_event(summary, i, name_width, page);
    if (summary->counts.diagnostics.count)
        page_end_line(page);
    vector_each (diagnostic, &summary->counts.diagnostics)
        page_print_diagnostic(page, diagnostic->code, diagnostic->message);
}
