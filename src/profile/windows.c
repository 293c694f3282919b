#include "profile/windows.h"

#include "base/clock.h"
#include "base/text.h"

enum { LISTED_NAME_LIMIT = 20 };

/* At one instant, begins go first: a span may be empty, and spans that touch are one. */
static int by_time(const void *left, const void *right)
{
    const struct mark_record *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->is_end, b->is_end);
    return 0;
}

static void note_name(name_vector *names, const char *name)
{
    vector_each (known, names)
        if (*known == name)
            return;
    if (name && names->count < LISTED_NAME_LIMIT)
        vector_push(names, name);
}

static void add_window(window_list *windows, struct window window, struct window limits, uint64_t operations,
                       struct profile *profile)
{
    struct window inside = {MAX(window.start, limits.start), MIN(window.end, limits.end)};
    if (inside.start > inside.end)
        return;
    profile->operations_cut |= inside.start != window.start || inside.end != window.end;
    profile->operations = saturating_add(profile->operations, operations);
    profile->window_count++;
    vector_push(windows, inside);
}

void windows_select(window_list *windows, struct contents *contents, struct profile *profile)
{
    const struct selection *selection = &profile->selection;
    struct window asked = {selection->from ? saturating_add(contents->start, selection->from) : 0,
                           selection->to ? saturating_add(contents->start, selection->to) : TIME_NEVER};
    /* Operations outside what was recorded must not count either. */
    struct window limits = {
        MAX(asked.start, saturating_add(contents->start, contents->delay)),
        MIN(asked.end, contents->end ? saturating_add(contents->end, MICROSECOND + 1) : TIME_NEVER)};
    vector_sort(&contents->marks, by_time);
    uint64_t depth = 0, start = 0, operations = 0;
    vector_each (mark, &contents->marks) {
        note_name(&profile->window_names, mark->name);
        if (!selection->window || !text_equal(mark->name, selection->window))
            continue;
        if (!mark->is_end) {
            start = depth++ ? start : mark->time;
        } else if (!depth) {
            profile->stray_window_ends++;
        } else {
            operations = saturating_add(operations, mark->operations);
            if (--depth == 0) {
                add_window(windows, (struct window){start, mark->time}, limits, operations, profile);
                operations = 0;
            }
        }
    }
    if (depth) {
        profile->open_windows++;
        add_window(windows, (struct window){start, TIME_NEVER}, limits, operations, profile);
    }
    if (!selection->window)
        vector_push(windows, asked);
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
