/* Writes the hits, the summary and the probes of a trace for a terminal. */
#include "base/clock.h"
#include "base/text.h"
#include "view/common/trace_view.h"

#include <inttypes.h>

enum { BAR_WIDTH = 50 };

static void add_quoted(struct page *page, const char *text)
{
    AUTO(buffer_free) struct buffer escaped = {0};
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_byte(&escaped, '\\');
        buffer_add_byte(&escaped, (uint8_t)*text);
    }
    buffer_add_byte(page->out, '"');
    text_add_printable(page->out, buffer_text(&escaped), !page->unicode);
    buffer_add_byte(page->out, '"');
}

static void print_hit(struct page *page, const struct probe_hit *hit, uint64_t started)
{
    struct buffer *out = page->out;
    uint64_t time = saturating_subtract(hit->time, started);
    buffer_printf(out, "%4" PRIu64 ".%06" PRIu64 " %7u/%-7u ", time / SECOND, time % SECOND / MICROSECOND, hit->pid,
                  hit->tid);
    text_add_printable(out, hit->probe, !page->unicode);
    buffer_add_byte(out, '(');
    for (const struct probe_value *value = hit->values; value < hit->values + hit->count; value++) {
        buffer_print(out, value == hit->values ? "" : ", ");
        if (value->kind == VALUE_STRING)
            add_quoted(page, value->text);
        else
            probe_value_print(value, out);
    }
    buffer_print(out, ")\n");
}

static struct short_text time_text(uint64_t time)
{
    return text_duration((double)time);
}

static void print_histogram(struct page *page, const struct durations *durations)
{
    uint64_t fullest = 1, left = durations->count;
    for (int octave = 0; octave < DURATION_OCTAVES; octave++)
        fullest = MAX(fullest, durations->in_octave[octave]);
    for (int octave = 0; left && octave < DURATION_OCTAVES - 1; octave++) {
        uint64_t count = durations->in_octave[octave];
        if (!count && left == durations->count)
            continue;
        left -= count;
        page_print(page, INK_PLAIN, "%9s to %7s %11s  ", time_text(durations_octave_start(octave)).text,
                   time_text(durations_octave_start(octave + 1)).text, text_count(count).text);
        for (uint64_t i = 0; i < (count * BAR_WIDTH + fullest - 1) / fullest; i++)
            page_print(page, INK_WARM, "%s", page_glyph(page, "█", "#"));
        page_end_line(page);
    }
}

static void print_spans(struct page *page, const char *title, const struct trace_span *spans, size_t count)
{
    page_end_line(page);
    page_print(page, INK_STRONG, "%s", title);
    page_end_line(page);
    for (size_t i = 0; i < count; i++) {
        page_print(page, INK_PLAIN, "%9s  ", time_text(spans[i].duration).text);
        page_print_foreign(page, INK_PLAIN, spans[i].label, PAGE_WIDTH);
        page_end_line(page);
    }
}

static void print_figures(struct page *page, const struct span_kind *kind, uint64_t traced_for)
{
    const struct durations *durations = &kind->durations;
    page_print(page, INK_PLAIN, "count %s, total %s (%s of the time), p50 %s, p90 %s, p99 %s, max %s",
               text_count(durations->count).text, time_text(durations->total).text,
               text_share((double)durations->total, (double)traced_for).text,
               time_text(durations_percentile(durations, 50)).text, time_text(durations_percentile(durations, 90)).text,
               time_text(durations_percentile(durations, 99)).text, time_text(durations->longest).text);
    page_end_line(page);
    uint64_t unpaired = span_kind_unpaired(kind);
    if (unpaired) {
        page_print(page, INK_NOTE, "Left out: %s hit%s whose other half was not seen.", text_count(unpaired).text,
                   plural(unpaired));
        page_end_line(page);
    }
}

static void print_kind(struct page *page, const struct span_kind *kind, uint64_t traced_for)
{
    page_end_line(page);
    page_rule(page, kind->rule.title ? kind->rule.title : "Spans");
    AUTO_FREE char *pair = string_format("%s to %s", kind->rule.begin, kind->rule.end);
    page_print_foreign(page, INK_SOURCE, pair, PAGE_WIDTH);
    page_end_line(page);
    print_figures(page, kind, traced_for);
    if (kind->durations.count > 1) {
        page_end_line(page);
        print_histogram(page, &kind->durations);
    }
    if (kind->slowest.count && *kind->slowest.items[0].label)
        print_spans(page, "Slowest", kind->slowest.items, kind->slowest.count);
    if (kind->failures) {
        AUTO_FREE char *title = string_format("Failed: %s%s", text_count(kind->failures).text,
                                              kind->failures > kind->failed.count ? "; --top 0 shows them all" : "");
        print_spans(page, title, kind->failed.items, kind->failed.count);
    }
}

static void print_summary(struct page *page, const struct trace_summary *summary)
{
    page_print(page, INK_PLAIN, "Trace of %s: %s hit%s, %s dropped", time_text(summary->duration).text,
               text_count(summary->hits).text, plural(summary->hits), text_count(summary->dropped).text);
    page_end_line(page);
    if (!summary->hits)
        return;
    vector_each (kind, &summary->kinds)
        print_kind(page, *kind, summary->duration);
    page_end_line(page);
    page_rule(page, "Hits");
    vector_each (count, &summary->probes) {
        page_print(page, INK_PLAIN, "%11s  ", text_count((*count)->hits).text);
        page_print_foreign(page, INK_PLAIN, (*count)->probe, PAGE_WIDTH);
        page_end_line(page);
    }
}

static void print_description(struct page *page, const struct probe_description *probe)
{
    page_pad(page, 2, 0);
    page_print_foreign(page, INK_PLAIN, probe->probe, SIZE_MAX);
    page_print(page, INK_PLAIN, "(");
    for (size_t i = 0; i < probe->count; i++) {
        const char *name = probe->arguments[i].name;
        page_print(page, INK_PLAIN, "%s%s%s%s", i ? ", " : "", probe->arguments[i].type, name ? " " : "",
                   name ? name : "");
    }
    page_print(page, INK_PLAIN, ")");
    if (probe->sites > 1)
        page_print(page, INK_FAINT, "  in %zu places", probe->sites);
    page_end_line(page);
}

static void print_list(struct page *page, const struct probe_description *probes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!i || probes[i].file != probes[i - 1].file) {
            page_print_foreign(page, INK_STRONG, probes[i].file, SIZE_MAX);
            page_end_line(page);
        }
        print_description(page, &probes[i]);
    }
}

const struct trace_view trace_text_view = {.hit = print_hit, .summary = print_summary, .list = print_list};
