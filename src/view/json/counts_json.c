/* Writes counts as JSON, as docs/stat.md specifies it. Fields may be added at the end. */
#include "view/common/counts_view.h"
#include "view/common/json_writer.h"

#include <math.h>

enum { SCHEMA = 1 };

static uint64_t rounded(double number)
{
    return number < 0x1p64 ? (uint64_t)round(number) : UINT64_MAX;
}

static void write_event(struct json *json, const struct count_summary *summary, const struct event_summary *event)
{
    bool counted = event->status == COUNT_COUNTED;
    json_open(json, NULL, '{');
    json_string(json, "name", event->name);
    json_string(json, "status", count_status_name(event->status));
    json_integer_or_null(json, "count", rounded(event->count), counted);
    json_real_or_null(json, "running", event->running, event->status != COUNT_UNSUPPORTED);
    json_real_or_null(json, "per_op", event->per_operation, counted && summary->operations > 0);
    json_real_or_null(json, "interval", event->interval, event->interval >= 0);
    json_string(json, "unit", event->is_time ? "ns" : NULL);
    json_boolean(json, "scaled", event->is_scaled);
    json_boolean(json, "user_only", event->kernel_refused);
    json_string(json, "reason", event->reason);
    json_open(json, "runs", '[');
    for (size_t i = 0; counted && i < summary->counts.runs.count; i++)
        json_integer(json, NULL, rounded(event->run_counts[i]));
    json_close(json, ']');
    json_open(json, "pmus", '[');
    for (size_t i = 0; i < event->pmu_count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", event->pmus[i].pmu);
        json_integer(json, "count", rounded((double)event->pmus[i].value / (double)summary->counts.runs.count));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void counts_render_json(const struct count_summary *summary, struct page *page)
{
    const struct counts *counts = &summary->counts;
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_string(&json, "command", counts->command);
    json_integer(&json, "runs", counts->runs.count);
    json_integer(&json, "duration", rounded(summary->duration));
    json_integer_or_null(&json, "windows", rounded(summary->windows), counts->window);
    json_integer_or_null(&json, "lateness", rounded(summary->lateness), counts->window);
    json_integer_or_null(&json, "ops", rounded(summary->operations), summary->operations > 0);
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
