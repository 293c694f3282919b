#include "profile/select/windows.h"

#include "base/clock.h"
#include "base/text.h"
#include "recording/mark_pairing.h"

enum { LISTED_NAME_LIMIT = 20 };

static void add_name(name_vector *names, const char *name)
{
    vector_each (known, names)
        if (*known == name)
            return;
    if (name && names->count < LISTED_NAME_LIMIT)
        vector_push(names, name);
}

void windows_add_names(const struct loaded_recording *recording, name_vector *names)
{
    vector_each (mark, &recording->marks)
        add_name(names, mark->name);
}

static void add_window(window_list *windows, const struct mark_pairing *pairing, uint64_t end, struct window limits,
                       struct window_totals *totals)
{
    struct window inside = {.start = MAX(pairing->start, limits.start), .end = MIN(end, limits.end)};
    if (inside.start > inside.end)
        return;
    totals->are_cut |= inside.start != pairing->start || inside.end != end;
    totals->operations = saturating_add(totals->operations, pairing->operations);
    totals->count++;
    vector_push(windows, inside);
}

window_list windows_select(const struct loaded_recording *recording, const struct selection *selection,
                           struct window_totals *totals)
{
    window_list windows = {0};
    struct window asked = {.start = selection->from ? saturating_add(recording->start, selection->from) : 0,
                           .end = selection->to ? saturating_add(recording->start, selection->to) : TIME_NEVER};
    if (!selection->window) {
        vector_push(&windows, asked);
        return windows;
    }
    /* Operations outside what was recorded must not count either. */
    struct window limits = {
        .start = MAX(asked.start, saturating_add(recording->start, recording->delay)),
        .end = MIN(asked.end, recording->end ? saturating_add(recording->end, MICROSECOND + 1) : TIME_NEVER)};
    struct mark_pairing pairing = {0};
    vector_each (mark, &recording->marks) {
        if (!text_equal(mark->name, selection->window))
            continue;
        enum mark_effect effect = mark_pairing_add(&pairing, mark);
        totals->stray_ends += effect == MARK_IS_STRAY_END;
        if (effect == MARK_CLOSES_WINDOW)
            add_window(&windows, &pairing, mark->time, limits, totals);
    }
    if (pairing.depth) {
        totals->unended++;
        add_window(&windows, &pairing, TIME_NEVER, limits, totals);
    }
    return windows;
}

uint64_t windows_overlap(const window_list *windows, struct window span)
{
    uint64_t inside = 0;
    size_t at = vector_partition(windows, window, window->end <= span.start);
    for (; at < windows->count && windows->items[at].start < span.end; at++)
        inside += MIN(windows->items[at].end, span.end) - MAX(windows->items[at].start, span.start);
    return inside;
}

bool windows_hold(const window_list *windows, uint64_t time)
{
    size_t begun = vector_partition(windows, window, window->start <= time);
    return begun && time < windows->items[begun - 1].end;
}
