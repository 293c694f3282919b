/* Writes the hits, the summary and the probes of a trace as JSON. Each hit is an object on a line of its own. */
#include "view/common/json_writer.h"
#include "view/common/trace_view.h"

#include <inttypes.h>

enum { SCHEMA = 1 };

/* The writer starts no lines below the top level, so a value can stand alone. */
static void add_string(struct buffer *out, const char *text)
{
    json_string(&(struct json){.out = out}, NULL, text);
}

static void write_hit(struct page *page, const struct probe_hit *hit, uint64_t started)
{
    struct buffer *out = page->out;
    buffer_printf(out, "{\"time\": %" PRIu64 ", \"pid\": %u, \"tid\": %u, \"probe\": ", hit->time, hit->pid, hit->tid);
    add_string(out, hit->probe);
    buffer_print(out, ", \"args\": [");
    for (const struct probe_value *value = hit->values; value < hit->values + hit->count; value++) {
        buffer_print(out, value == hit->values ? "" : ", ");
        if (value->kind == VALUE_STRING || value->kind == VALUE_NULL)
            add_string(out, value->text);
        else if (value->kind == VALUE_SIGNED)
            buffer_printf(out, "%" PRId64, (int64_t)value->number);
        else
            buffer_printf(out, "%" PRIu64, value->number);
    }
    buffer_print(out, "]}\n");
}

static void write_spans(struct json *json, const char *key, const struct trace_span *spans, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        json_integer(json, "duration", spans[i].duration);
        json_integer(json, "pid", spans[i].pid);
        json_integer(json, "tid", spans[i].tid);
        json_string(json, "label", *spans[i].label ? spans[i].label : NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_histogram(struct json *json, const struct durations *durations)
{
    json_open(json, "histogram", '[');
    for (int octave = 0; octave < DURATION_OCTAVES - 1; octave++) {
        if (!durations->in_octave[octave])
            continue;
        json_open(json, NULL, '{');
        json_integer(json, "from", durations_octave_start(octave));
        json_integer(json, "below", durations_octave_start(octave + 1));
        json_integer(json, "count", durations->in_octave[octave]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_kind(struct json *json, const struct span_kind *kind)
{
    const struct durations *durations = &kind->durations;
    json_open(json, NULL, '{');
    json_string(json, "title", kind->rule.title);
    json_string(json, "begin", kind->rule.begin);
    json_string(json, "end", kind->rule.end);
    json_integer(json, "count", durations->count);
    json_integer(json, "unpaired", span_kind_unpaired(kind));
    json_integer_or_null(json, "failures", kind->failures, kind->rule.can_fail);
    json_integer(json, "total", durations->total);
    json_integer(json, "min", durations->shortest);
    json_integer(json, "p50", durations_percentile(durations, 50));
    json_integer(json, "p90", durations_percentile(durations, 90));
    json_integer(json, "p99", durations_percentile(durations, 99));
    json_integer(json, "max", durations->longest);
    write_histogram(json, durations);
    write_spans(json, "slowest", kind->slowest.items, kind->slowest.count);
    write_spans(json, "failed", kind->failed.items, kind->failed.count);
    json_close(json, '}');
}

static void write_summary(struct page *page, const struct trace_summary *summary)
{
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_integer(&json, "duration", summary->duration);
    json_integer(&json, "hits", summary->hits);
    json_integer(&json, "dropped", summary->dropped);
    json_open(&json, "probes", '[');
    vector_each (count, &summary->probes) {
        json_open(&json, NULL, '{');
        json_string(&json, "probe", (*count)->probe);
        json_integer(&json, "hits", (*count)->hits);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "spans", '[');
    vector_each (kind, &summary->kinds)
        write_kind(&json, *kind);
    json_close(&json, ']');
    json_close(&json, '}');
}

static void write_list(struct page *page, const struct probe_description *probes, size_t count)
{
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_open(&json, "probes", '[');
    for (const struct probe_description *probe = probes; probe != probes + count; probe++) {
        json_open(&json, NULL, '{');
        json_string(&json, "probe", probe->probe);
        json_string(&json, "file", probe->file);
        json_integer(&json, "sites", probe->sites);
        json_open(&json, "args", '[');
        for (size_t i = 0; i < probe->count; i++) {
            json_open(&json, NULL, '{');
            json_string(&json, "type", probe->arguments[i].type);
            json_string(&json, "name", probe->arguments[i].name);
            json_close(&json, '}');
        }
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

const struct trace_view trace_json_view = {.hit = write_hit, .summary = write_summary, .list = write_list};
