#include "view/text/text_threads.h"

#include "base/text.h"

#define NOTABLE_BLOCKED_SHARE 0.1

/* Of more threads than this, those with under this part of the busiest one's time share a row. */
enum { FEW_THREADS = 8, IDLE_DIVISOR = 200 };

static double cpu_time_of(const struct profile *profile, struct thread_sums sums)
{
    const struct profile_event *first = profile->events.count ? profile->events.items : NULL;
    bool is_sampled = first && first->flags & EVENT_IS_TIME && !profile->selection.waits;
    /* Coarse times leave out short threads, and samples may leave out the kernel. */
    return (double)MAX(sums.running,
                       is_sampled && (profile->threads.coarse_time || !sums.running) ? first->total.weight : 0);
}

static void add_amount(struct buffer *line, double nanoseconds)
{
    if (nanoseconds < 1000)
        buffer_printf(line, "%.3g ns", nanoseconds);
    else
        buffer_print(line, text_duration(nanoseconds).text);
}

static void print_cpu_and_wall_time(struct text_view *view, struct thread_sums sums)
{
    const struct profile *profile = view->report->profile;
    uint64_t operations = profile_operations(profile);
    double cpu_time = cpu_time_of(profile, sums), divisor = operations ? (double)operations : 1;
    if (cpu_time <= 0 || !profile->selected_duration || (!operations && !profile->threads.all.count))
        return;
    AUTO(buffer_free) struct buffer line = {0};
    buffer_print(&line, "Time: ");
    add_amount(&line, cpu_time / divisor);
    buffer_print(&line, " of CPU time and ");
    add_amount(&line, (double)profile->selected_duration / divisor);
    buffer_printf(&line, " of wall time%s", operations ? " per operation" : "");
    if ((double)sums.working_blocked >= NOTABLE_BLOCKED_SHARE * (double)sums.working_life && sums.working_life)
        buffer_printf(&line, "; the working threads were blocked for %s of theirs",
                      text_share((double)sums.working_blocked, (double)sums.working_life).text);
    page_print_wrapped(&view->page, buffer_text(&line), 0);
}

void text_print_times(struct text_view *view)
{
    struct thread_sums sums = thread_times_sum(&view->report->profile->threads);
    print_cpu_and_wall_time(view, sums);
    if (!thread_sums_show_starving(sums))
        return;
    page_print(&view->page, INK_HOT, "Starved: threads waited for a CPU for %s of the time that they had work to do.",
               text_share((double)sums.runnable, (double)sums.runnable + (double)sums.running).text);
    page_end_line(&view->page);
}

static void print_states(struct page *page, const struct thread_time *thread)
{
    const uint64_t times[] = {thread->running, thread->runnable, thread->blocked};
    double life = (double)thread->running + (double)thread->runnable + (double)thread->blocked;
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        page_print(page, INK_PLAIN, "%9s", text_duration((double)times[i]).text);
        page_print(page, INK_FAINT, "%7s  ", text_share((double)times[i], life).text);
    }
}

void text_print_threads(struct text_view *view)
{
    const struct profile *profile = view->report->profile;
    const struct thread_time *threads = profile->threads.all.items;
    struct page *page = &view->page;
    size_t count = profile->threads.all.count, limit = view->options->top, shown = 0;
    if (!count)
        return;
    page_end_line(page);
    page_rule(page, "Threads");
    page_print(page, INK_FAINT, "%16s  %16s  %16s", "running", "waiting for CPU", "blocked");
    page_end_line(page);
    for (; shown < count && (!limit || (shown < limit && (count <= FEW_THREADS ||
                                                          threads[shown].running >= threads->running / IDLE_DIVISOR)));
         shown++) {
        print_states(page, &threads[shown]);
        page_print_foreign(page, INK_PLAIN, threads[shown].name ? threads[shown].name : "(no name)", PAGE_WIDTH - 16);
        page_print(page, INK_FAINT, ", id %u", threads[shown].tid);
        page_end_line(page);
    }
    struct thread_time rest = {0};
    for (size_t i = shown; i < count; i++) {
        rest.running += threads[i].running;
        rest.runnable += threads[i].runnable;
        rest.blocked += threads[i].blocked;
    }
    if (shown < count) {
        print_states(page, &rest);
        page_print(page, INK_FAINT, "<%s other thread%s>", text_count(count - shown).text, plural(count - shown));
        page_end_line(page);
    }
    struct thread_sums sums = thread_times_sum(&profile->threads);
    if (profile->selection.waits || (double)sums.working_blocked <= NOTABLE_BLOCKED_SHARE * (double)sums.working_life)
        return;
    page_print(page, INK_FAINT, "  To see where they were blocked, %sreport with --waits.",
               profile->properties.wait_stacks ? "" : "record with -g and ");
    page_end_line(page);
}
