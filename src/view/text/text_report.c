/* The text report: its head, its order of sections, and its diagnostics. */
#include "base/text.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/text/text_deoptimisations.h"
#include "view/text/text_findings.h"
#include "view/text/text_inline_trees.h"
#include "view/text/text_region.h"
#include "view/text/text_tables.h"
#include "view/text/text_threads.h"
#include "view/text/text_time.h"

static void print_column(struct text_view *view, size_t index)
{
    const struct report *report = view->report;
    const struct profile *profile = report->profile;
    const struct profile_event *event = &profile->events.items[index];
    AUTO(buffer_free) struct buffer line = {0};
    buffer_printf(&line, "Column %zu: %s (", index + 1, event->name);
    if (profile->selection.waits)
        buffer_printf(&line, "%s in all threads", text_duration((double)event->total.weight).text);
    else
        buffer_printf(&line, "%s sample%s, %s lost%s", text_count(event->total.samples).text,
                      plural(event->total.samples), text_count(event->lost).text,
                      event->lost && event->of_other_threads.samples ? " in all threads" : "");
    vector_each (share, &event->pmus)
        buffer_printf(&line, ", %s on %s", text_share((double)share->tally.weight, (double)event->total.weight).text,
                      share->pmu);
    phrase_add_counter(&line, event);
    buffer_print(&line, "; ");
    if (profile->selection.window)
        buffer_printf(&line, "%s %s window%s, ", text_count(profile->windows.count).text, profile->selection.window,
                      plural(profile->windows.count));
    buffer_print(&line,
                 profile->duration ? text_duration((double)profile->selected_duration).text : "duration unknown");
    uint64_t operations = profile_operations(report->profile);
    double each = operations ? (double)event->total.weight / (double)operations : 0;
    bool is_time = event->flags & EVENT_IS_TIME;
    /* From here on, four digits would need an exponent. */
    if (operations && each >= 9999.5)
        buffer_printf(&line, "; %s per operation",
                      is_time ? text_duration(each).text : text_count(event->total.weight / operations).text);
    else if (operations)
        buffer_printf(&line, "; %.4g%s per operation", each, is_time ? " ns" : "");
    buffer_print(&line, ")");
    page_print_wrapped(&view->page, buffer_text(&line), 0);
}

static void print_activities(struct text_view *view)
{
    static const char *const nouns[ACTIVITY_KIND_COUNT] = {"GC pause", "compilation"};
    const struct profile *profile = view->report->profile;
    AUTO(buffer_free) struct buffer line = {0};
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++) {
        uint64_t count = profile->activities[kind].count;
        double time = (double)profile->activities[kind].time;
        if (count)
            buffer_printf(&line, "%s%s %s%s", line.size ? "; " : "Runtime: ", text_count(count).text, nouns[kind],
                          plural(count));
        if (time > 0)
            buffer_printf(&line, " took %s (%s of the %s%s)", text_duration(time).text,
                          text_share(time, (double)profile->selected_duration).text,
                          profile->selection.window ? "window" : "time",
                          time > (double)profile->selected_duration ? ", over several threads" : "");
    }
    if (line.size)
        page_print_wrapped(&view->page, buffer_text(&line), 0);
}

static void print_stacks(struct text_view *view)
{
    static const char *const causes[BREAK_CAUSE_COUNT] = {
        [BREAK_FRAME_POINTER] = "lack a frame pointer",        [BREAK_TOO_DEEP] = "are too deep",
        [BREAK_NO_RULE] = "end at a frame of unknown layout",  [BREAK_NO_CODE] = "lead to no code",
        [BREAK_UNREADABLE] = "could not be read to their end", [BREAK_CHANGED] = "changed before they were read"};
    const struct report *report = view->report;
    uint64_t all = report->whole_stacks;
    for (size_t cause = 0; cause < BREAK_CAUSE_COUNT; cause++)
        all += report->broken_stacks[cause];
    if (!all)
        return;
    AUTO(buffer_free) struct buffer line = {0};
    buffer_printf(&line, "Stacks: %s are whole", text_share((double)report->whole_stacks, (double)all).text);
    for (size_t cause = 0; cause < BREAK_CAUSE_COUNT; cause++)
        if (report->broken_stacks[cause])
            buffer_printf(&line, "; %s %s", text_share((double)report->broken_stacks[cause], (double)all).text,
                          causes[cause]);
    page_print_wrapped(&view->page, buffer_text(&line), 0);
}

static void print_work(struct text_view *view)
{
    struct work_sums work;
    if (!profile_work_per_operation(view->report->profile, &work))
        return;
    AUTO(buffer_free) struct buffer line = {0};
    buffer_print(&line, "Work, as look-ahead estimates it: ");
    phrase_add_work(&line, work);
    buffer_print(&line, " per operation");
    page_print_wrapped(&view->page, buffer_text(&line), 0);
}

static void print_head(struct text_view *view)
{
    struct page *page = &view->page;
    const struct report *report = view->report;
    const struct profile *profile = report->profile;
    if (profile->properties.command) {
        page_print(page, INK_PLAIN, "Profile of ");
        AUTO_FREE char *merged = profile->recording_count > 1
                                     ? string_format(" (%zu recordings)", profile->recording_count)
                                     : string_copy("");
        page_print_foreign(page, INK_STRONG, profile->properties.command, PAGE_WIDTH - strlen(merged));
        page_print(page, INK_PLAIN, "%s", merged);
        page_end_line(page);
    }
    if (profile->selection.thread) {
        page_print(page, INK_PLAIN, "Threads: ");
        page_print_foreign(page, INK_PLAIN, profile->selection.thread, PAGE_WIDTH);
        page_end_line(page);
    }
    for (size_t i = 0; i < report->event_count; i++)
        print_column(view, i);
    text_print_times(view);
    print_work(view);
    print_stacks(view);
    print_activities(view);
    if (view->options->figures != FIGURES_PERCENT) {
        const char *unit = profile_operations(report->profile)
                               ? "Figures are per operation."
                               : "No window gives a count of operations, so figures are percentages.";
        page_print_wrapped(page, view->options->figures == FIGURES_SAMPLES ? "Figures are counts of samples." : unit,
                           0);
    }
    if (report->unsampled_kernel_share >= 0.05) {
        page_print(page, INK_HOT, "Not sampled: the kernel, with about %s of the CPU time. See the notes at the end.",
                   text_share(report->unsampled_kernel_share, 1).text);
        page_end_line(page);
    }
}

static void print_diagnostics(struct text_view *view)
{
    struct page *page = &view->page;
    if (!view->report->diagnostics.count)
        return;
    page_end_line(page);
    page_rule(page, "Notes");
    vector_each (diagnostic, &view->report->diagnostics)
        page_print_diagnostic(page, diagnostic->code, diagnostic->message);
}

void text_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    struct text_view view = {.page = {.out = out, .unicode = options->unicode, .colour = options->colour},
                             .report = report,
                             .options = options};
    print_head(&view);
    text_print_findings(&view);
    text_print_waits(&view);
    text_print_kind_instructions(&view);
    for (size_t i = 0; !options->no_assembly && i < report->listed.count; i++)
        text_print_region(&view, report->listed.items[i], i + 1);
    if (!options->no_assembly)
        text_print_inline_trees(&view);
    if (report_has_samples(report))
        text_print_tables(&view);
    text_print_deoptimisations(&view);
    text_print_threads(&view);
    print_diagnostics(&view);
}
