#include "analyze/summaries/trace_summary.h"

#include "base/clock.h"
#include "base/text.h"

/* Begins that never end must not use up memory. */
enum { DEPTH_LIMIT = 4096 };

struct open_span {
    struct open_span *outer;
    uint64_t start, nested; /* `nested` is the time of the spans inside this one. */
    size_t depth;
    char label[];
};

static struct span_kind *kind_for(struct trace_summary *summary, const struct span_rule *rule)
{
    vector_each (kind, &summary->kinds)
        if (text_equal((*kind)->rule.begin, rule->begin) && text_equal((*kind)->rule.end, rule->end))
            return *kind;
    struct span_kind *kind = arena_zeroed(&summary->arena, 1, sizeof *kind);
    kind->rule = *rule;
    vector_push(&summary->kinds, kind);
    return kind;
}

static struct probe_count *count_for(struct trace_summary *summary, const char *probe)
{
    struct probe_count *count = map_get_pointer(&summary->by_probe, (uintptr_t)probe, 0);
    if (count)
        return count;
    count = arena_zeroed(&summary->arena, 1, sizeof *count);
    count->probe = arena_intern(&summary->arena, probe);
    AUTO(vector_free) span_rules rules = {0};
    span_rules_find(probe, &summary->arena, &rules);
    vector_each (rule, &rules) {
        if (text_equal(rule->begin, probe))
            vector_push(&count->begun, kind_for(summary, rule));
        else
            vector_push(&count->ended, kind_for(summary, rule));
    }
    map_set_pointer(&summary->by_probe, (uintptr_t)probe, 0, count);
    vector_push(&summary->probes, count);
    return count;
}

/* Within a process, an end pairs only with a begin that has the same key. */
static uint64_t pairing_key(const struct span_kind *kind, const struct probe_hit *hit)
{
    return !kind->rule.crosses_threads ? hit->tid : hit->count ? hit->values[0].number : 0;
}

/* Frees from the innermost span out, up to but not including `kept`. */
static void free_open_spans(struct open_span *span, const struct open_span *kept)
{
    while (span != kept) {
        struct open_span *outer = span->outer;
        free(span);
        span = outer;
    }
}

static void forget_open(struct span_kind *kind)
{
    size_t position = 0;
    for (struct open_span *span; (span = map_next_pointer(&kind->open, &position));)
        free_open_spans(span, NULL);
    map_free(&kind->open);
    kind->open = (struct map){0};
}

static void begin_span(struct span_kind *kind, const struct probe_hit *hit)
{
    struct open_span *outer = map_get_pointer(&kind->open, hit->pid, pairing_key(kind, hit));
    if (outer && (outer->depth == DEPTH_LIMIT || kind->rule.crosses_threads))
        free_open_spans(TAKE(outer), NULL);
    AUTO(buffer_free) struct buffer label = {0};
    span_rule_label(&kind->rule, hit, &label);
    struct open_span *span = memory_zeroed(1, sizeof *span + label.size + 1);
    *span = (struct open_span){.outer = outer, .start = hit->time, .depth = outer ? outer->depth + 1 : 1};
    memcpy(span->label, buffer_text(&label), label.size + 1);
    map_set_pointer(&kind->open, hit->pid, pairing_key(kind, hit), span);
    kind->begins++;
}

static struct trace_span with_own_label(struct trace_span span)
{
    span.label = string_copy(span.label);
    return span;
}

static void keep_if_slowest(struct span_kind *kind, struct trace_span span, size_t top)
{
    size_t position = vector_partition(&kind->slowest, other, other->duration >= span.duration);
    if (position >= top)
        return;
    if (kind->slowest.count == top)
        free(kind->slowest.items[--kind->slowest.count].label);
    vector_push(&kind->slowest, span);
    struct trace_span *at = &kind->slowest.items[position];
    memmove(at + 1, at, (kind->slowest.count - 1 - position) * sizeof *at);
    *at = with_own_label(span);
}

/* Where an end says which span it ends, those that began after that one were abandoned. */
static struct open_span *span_ended_by(const struct span_kind *kind, struct open_span *span,
                                       const struct probe_hit *hit)
{
    if (!kind->rule.can_fail)
        return span;
    AUTO(buffer_free) struct buffer label = {0};
    span_rule_label(&kind->rule, hit, &label);
    while (span && !text_equal(span->label, buffer_text(&label)))
        span = span->outer;
    return span;
}

static void end_span(struct span_kind *kind, const struct probe_hit *hit, size_t top)
{
    kind->ends++;
    struct open_span *innermost = map_get_pointer(&kind->open, hit->pid, pairing_key(kind, hit));
    struct open_span *open = span_ended_by(kind, innermost, hit);
    if (!open)
        return;
    uint64_t elapsed = saturating_subtract(hit->time, open->start);
    struct trace_span span = {
        .duration = saturating_subtract(elapsed, open->nested), .pid = hit->pid, .tid = hit->tid, .label = open->label};
    durations_add(&kind->durations, span.duration);
    keep_if_slowest(kind, span, top);
    const struct probe_value *last = &hit->values[hit->count ? hit->count - 1 : 0];
    bool has_failed =
        kind->rule.can_fail && (last->kind == VALUE_SIGNED || last->kind == VALUE_UNSIGNED) && !last->number;
    if (has_failed && kind->failures++ < top)
        vector_push(&kind->failed, with_own_label(span));
    if (open->outer)
        open->outer->nested += elapsed;
    map_set_pointer(&kind->open, hit->pid, pairing_key(kind, hit), open->outer);
    free_open_spans(innermost, open->outer);
}

void trace_summary_add(struct trace_summary *summary, const struct probe_hit *hit)
{
    /* An end and the next begin may both be gone, and what is left would look like one long span. */
    if (hit->follows_drops)
        vector_each (kind, &summary->kinds)
            forget_open(*kind);
    struct probe_count *count = count_for(summary, hit->probe);
    count->hits++;
    summary->hits++;
    vector_each (kind, &count->ended)
        end_span(*kind, hit, summary->top);
    vector_each (kind, &count->begun)
        begin_span(*kind, hit);
}

static int by_hits(const void *left, const void *right)
{
    const struct probe_count *a = *(struct probe_count *const *)left, *b = *(struct probe_count *const *)right;
    ORDER_BY(b->hits, a->hits);
    return text_compare(a->probe, b->probe);
}

static int known_then_longest(const void *left, const void *right)
{
    const struct span_kind *a = *(struct span_kind *const *)left, *b = *(struct span_kind *const *)right;
    ORDER_BY(!a->rule.title, !b->rule.title);
    ORDER_BY(b->durations.total, a->durations.total);
    return text_compare(a->rule.begin, b->rule.begin);
}

void trace_summary_finish(struct trace_summary *summary, uint64_t duration, uint64_t dropped)
{
    summary->duration = duration;
    summary->dropped = dropped;
    size_t kept = 0;
    vector_each (kind, &summary->kinds) {
        forget_open(*kind);
        if ((*kind)->durations.count)
            summary->kinds.items[kept++] = *kind;
    }
    summary->kinds.count = kept;
    vector_sort(&summary->probes, by_hits);
    vector_sort(&summary->kinds, known_then_longest);
}

void trace_summary_free(struct trace_summary *summary)
{
    vector_each (each, &summary->kinds) {
        struct span_kind *kind = *each;
        forget_open(kind);
        durations_free(&kind->durations);
        vector_each (span, &kind->slowest)
            free(span->label);
        vector_each (span, &kind->failed)
            free(span->label);
        vector_free(&kind->slowest);
        vector_free(&kind->failed);
    }
    vector_each (count, &summary->probes) {
        vector_free(&(*count)->begun);
        vector_free(&(*count)->ended);
    }
    vector_free(&summary->kinds);
    vector_free(&summary->probes);
    map_free(&summary->by_probe);
    arena_free(&summary->arena);
}
