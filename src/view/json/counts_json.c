/* Counts for programs to read, as docs/stat.md specifies them. Fields and columns may be added at the end. */
#include "base/text.h"
#include "view/common/counts_view.h"
#include "view/common/json_writer.h"

#include <math.h>

enum { SCHEMA = 1 };

static uint64_t whole(double number)
{
    return number < 0x1p64 ? (uint64_t)round(number) : UINT64_MAX;
}

static void write_event(struct json *json, const struct count_summary *summary, const struct event_summary *event)
{
    bool counted = event->status == COUNT_COUNTED;
    json_open(json, NULL, '{');
    json_string(json, "name", event->name);
    json_string(json, "status", count_status_name(event->status));
    json_integer_or_null(json, "count", whole(event->count), counted);
    json_real_or_null(json, "running", event->running, event->status != COUNT_UNSUPPORTED);
    json_real_or_null(json, "per_op", event->per_operation, counted && summary->operations > 0);
    json_real_or_null(json, "interval", event->interval, event->interval >= 0);
    json_string(json, "unit", event->is_time ? "ns" : NULL);
    json_boolean(json, "scaled", event->is_scaled);
    json_boolean(json, "user_only", event->kernel_refused);
    json_string(json, "reason", event->reason);
    json_open(json, "runs", '[');
    for (size_t i = 0; counted && i < summary->counts->runs.count; i++)
        json_integer(json, NULL, whole(event->run_counts[i]));
    json_close(json, ']');
    json_open(json, "pmus", '[');
    for (size_t i = 0; i < event->pmu_count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", event->pmus[i].pmu);
        json_integer(json, "count", whole((double)event->pmus[i].value / (double)summary->counts->runs.count));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void counts_render_json(const struct count_summary *summary, struct page *page)
{
    const struct counts *counts = summary->counts;
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_string(&json, "command", counts->command);
    json_integer(&json, "runs", counts->runs.count);
    json_integer(&json, "duration", whole(summary->duration));
    json_integer_or_null(&json, "windows", whole(summary->windows), counts->window);
    json_integer_or_null(&json, "lateness", whole(summary->lateness), counts->window);
    json_integer_or_null(&json, "ops", whole(summary->operations), summary->operations > 0);
    json_open(&json, "events", '[');
    vector_each (event, &summary->events)
        write_event(&json, summary, event);
    json_close(&json, ']');
    json_open(&json, "derived", '[');
    vector_each (figure, &summary->derived) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", figure->name);
        json_string(&json, "event", summary->events.items[figure->event].name);
        json_real_or_null(&json, "value", figure->value, true);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "diagnostics", '[');
    vector_each (diagnostic, &counts->diagnostics)
        json_diagnostic(&json, diagnostic->code, diagnostic->message);
    json_close(&json, ']');
    json_close(&json, '}');
}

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
