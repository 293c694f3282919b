/* Writes counts as CSV, as docs/stat.md specifies it. Columns may be added at the end. */
#include "base/text.h"
#include "view/common/counts_view.h"

#include <string.h>

static void add_text_field(struct buffer *out, const char *text)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text ? text : "", false);
    const char *quote = strpbrk(buffer_text(&printable), ",\"") ? "\"" : "";
    buffer_print(out, quote);
    for (const char *at = buffer_text(&printable); *at; at++)
        buffer_printf(out, *at == '"' ? "\"%c" : "%c", *at);
    buffer_print(out, quote);
}

static void add_number_field(struct buffer *out, const char *format, double number, bool applies)
{
    buffer_print(out, ",");
    if (applies)
        buffer_printf(out, format, number);
}

void counts_render_csv(const struct count_summary *summary, struct page *page)
{
    struct buffer *out = page->out;
    buffer_print(out, "name,status,count,running,per_op,interval,duration,unit,reason\n");
    vector_each (event, &summary->events) {
        bool counted = event->status == COUNT_COUNTED;
        add_text_field(out, event->name);
        buffer_printf(out, ",%s", count_status_name(event->status));
        add_number_field(out, "%.0f", event->count, counted);
        add_number_field(out, "%.6g", event->running, event->status != COUNT_UNSUPPORTED);
        add_number_field(out, "%.12g", event->per_operation, counted && summary->operations > 0);
        add_number_field(out, "%.6g", event->interval, event->interval >= 0);
        add_number_field(out, "%.0f", summary->duration, true);
        buffer_printf(out, ",%s,", event->is_time ? "ns" : "");
        add_text_field(out, event->reason);
        buffer_print(out, "\n");
    }
}
