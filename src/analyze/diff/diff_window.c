#include "analyze/diff/diff_window.h"

#include "analyze/diagnostics/sink.h"
#include "analyze/diff/diff_diagnostics.h"
#include "base/text.h"
#include "profile/select/windows.h"

/* The JMH plug-in marks this window, which is preferred to any other. */
#define MEASUREMENT_WINDOW "measurement"

/* A program that fails and still exits with 0, as JMH's fork does, can begin a window of this name. */
#define FAILURE_WINDOW "hotasm-failed"

static struct window_totals totals_of(const struct loaded_recording *recording, struct selection selection,
                                      const char *name)
{
    struct window_totals totals = {0};
    selection.window = name;
    window_list windows = windows_select(recording, &selection, &totals);
    vector_free(&windows);
    return totals;
}

/* Returns the name, interned in the diff's arena, or NULL. */
static const char *find_window(struct diff *diff, const struct loaded_recording *recording,
                               const struct selection *selection)
{
    AUTO(vector_free) name_vector names = {0};
    windows_add_names(recording, &names);
    const char *found = NULL;
    size_t count = 0;
    vector_each (name, &names) {
        if (!totals_of(recording, *selection, *name).operations)
            continue;
        found = arena_intern(&diff->arena, *name);
        if (text_equal(found, MEASUREMENT_WINDOW))
            return found;
        count++;
    }
    if (count <= 1)
        return found;
    diff_diagnose(
        diff, DIAGNOSTIC_SEVERAL_WINDOWS,
        arena_format(&diff->arena,
                     "Several windows count operations (%s), so whole runs are compared. Choose one with --window.",
                     quoted_list(&diff->arena, &names)));
    return NULL;
}

void diff_choose_window(struct diff *diff, const struct loaded_recording recordings[SIDE_COUNT],
                        const struct selection *selection)
{
    const char *before = find_window(diff, &recordings[BEFORE], selection);
    const char *after = find_window(diff, &recordings[AFTER], selection);
    if (before == after)
        diff->window = before;
    else
        diff_diagnose(
            diff, DIAGNOSTIC_UNLIKE_RUNS,
            "The two sides do not mark the same window with operations, so whole runs are compared. Mark both alike.");
}

static size_t count_unended_windows(const struct diff *diff, const struct loaded_recording *recording)
{
    AUTO(vector_free) name_vector names = {0};
    if (diff->window)
        vector_push(&names, diff->window);
    else
        windows_add_names(recording, &names);
    size_t count = 0;
    vector_each (name, &names)
        count += totals_of(recording, (struct selection){0}, *name).unended;
    return count;
}

static bool has_failed(const struct loaded_recording *recording)
{
    bool has_counted_iteration = false, has_empty_iteration = false;
    vector_each (mark, &recording->marks) {
        if (text_equal(mark->name, FAILURE_WINDOW))
            return true;
        if (mark->is_end && text_equal(mark->name, MEASUREMENT_WINDOW))
            *(mark->operations ? &has_counted_iteration : &has_empty_iteration) = true;
    }
    /* In the recordings of earlier releases, the only sign of an exception is an iteration without operations. */
    const char *command = recording->properties.command;
    return has_counted_iteration && has_empty_iteration && command && strstr(command, "jmh.runner.ForkedMain");
}

struct mark_clues diff_read_marks(const struct diff *diff, const struct loaded_recording *recording)
{
    return (struct mark_clues){.unended_windows = count_unended_windows(diff, recording),
                               .has_marks = recording->marks.count,
                               .has_failed = has_failed(recording)};
}
