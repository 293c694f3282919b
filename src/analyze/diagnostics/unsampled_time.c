#include "analyze/diagnostics/unsampled_time.h"

#include "analyze/diagnostics/sink.h"
#include "base/text.h"

#include <math.h>

/* The scheduler splits time between user code and the kernel by its ticks, which are at most this far apart. */
#define LONGEST_TICK (10.0 * MILLISECOND)
#define STANDARD_ERRORS 3.0

uint64_t flags_of_all_events(const struct profile *profile)
{
    uint64_t flags = 0;
    vector_each (event, &profile->events)
        flags |= event->flags;
    return flags;
}

bool is_partly_selected(const struct profile *profile)
{
    return profile->selection.window || profile->selection.from || profile->selection.to;
}

uint64_t recorded_duration(const struct profile *profile)
{
    uint64_t duration = profile->duration;
    vector_each (ending, &profile->endings)
        duration = saturating_subtract(duration, ending->delay);
    return duration;
}

double unsampled_time(const struct profile *profile)
{
    vector_each (event, &profile->events) {
        if (!(event->flags & EVENT_IS_TIME) || event->flags & EVENT_NO_USER || !profile->cpu_time.total ||
            event->throttles || profile->damage.frames || (event->unfiltered_lost && !event->unfiltered.samples))
            continue;
        double lost_ratio =
            event->unfiltered_lost ? (double)event->unfiltered_lost / (double)event->unfiltered.samples : 0;
        return fmax((double)profile->cpu_time.total - (double)event->unfiltered.weight * (1 + lost_ratio), 0);
    }
    return -1;
}

static bool leaves_kernel_out(const struct profile *profile)
{
    return flags_of_all_events(profile) & EVENT_NO_KERNEL;
}

/* Where the kernel has no samples at all, ending processes is only a part of that. */
static double time_of_cause(const struct profile *profile, enum unreached_cause cause)
{
    return cause == UNREACHED_ENDINGS && leaves_kernel_out(profile) ? 0 : (double)profile->unreached[cause].all.time;
}

static double time_of_known_causes(const struct profile *profile)
{
    double time = 0;
    for (enum unreached_cause cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++)
        time += time_of_cause(profile, cause);
    return time;
}

/* Returns the kernel's share by the scheduler's own split, or a negative number if that is not known. */
static double kernel_share_by_scheduler(const struct cpu_time_record *time)
{
    double split_total = (double)time->user + (double)time->kernel;
    return split_total > 0 ? (double)time->kernel / split_total : -1;
}

static bool is_split_whole(const struct cpu_time_record *time)
{
    return (double)time->user + (double)time->kernel > 0.9 * (double)time->total;
}

double unsampled_kernel_share(const struct profile *profile)
{
    if (!leaves_kernel_out(profile))
        return -1;
    double unsampled = unsampled_time(profile), by_scheduler = kernel_share_by_scheduler(&profile->cpu_time);
    if (unsampled < 0)
        return by_scheduler;
    double share = fmax(unsampled - time_of_known_causes(profile), 0) / (double)profile->cpu_time.total;
    /* Short-lived threads also leave time unsampled, so the scheduler's own split, though coarse, is a ceiling. */
    return is_split_whole(&profile->cpu_time) && share > by_scheduler + NOTABLE_UNSAMPLED_SHARE ? by_scheduler : share;
}

/* Returns the time without samples that neither a known cause nor an unsampled kernel accounts for. */
static double unexplained_time(const struct profile *profile)
{
    double total = (double)profile->cpu_time.total, rest = unsampled_time(profile) - time_of_known_causes(profile);
    if (rest <= 0 || !leaves_kernel_out(profile))
        return fmax(rest, 0);
    rest -= unsampled_kernel_share(profile) * total;
    return rest > STANDARD_ERRORS * sqrt(total * LONGEST_TICK) / 2 ? rest : 0;
}

/*
 * Time without samples has no time stamps. This returns the share of it that must lie in the selection, because the
 * rest of the run has no room for it.
 */
static double share_surely_selected(const struct profile *profile, double unplaced, double sampled_outside)
{
    double duration = fmax((double)recorded_duration(profile), 1);
    double busy_threads = fmax((double)profile->cpu_time.total / duration, 1);
    double room = fmax(duration - (double)profile->selected_duration, 0) * busy_threads - sampled_outside;
    return unplaced > 0 ? fmax(1 - fmax(room, 0) / unplaced, 0) : 0;
}

struct selected_cpu_time selected_cpu_time_of(const struct profile *profile)
{
    const struct profile_event *event = profile->events.items;
    double total = (double)profile->cpu_time.total, unsampled = unsampled_time(profile);
    double known = time_of_known_causes(profile);
    double scale = unsampled >= 0 && known > unsampled ? unsampled / known : 1;
    double in_kernel = fmax(unsampled_kernel_share(profile), 0) * total, unplaced = unexplained_time(profile);
    double sampled = fmax(total - known * scale - unplaced - in_kernel, 0), placed = 0;
    for (enum unreached_cause cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++) {
        if (cause == UNREACHED_ENDINGS)
            unplaced += unsampled < 0 ? 0 : time_of_cause(profile, cause) * scale;
        else if (!is_partly_selected(profile))
            placed += time_of_cause(profile, cause) * scale;
        else
            placed += (double)profile->unreached[cause].selected_time * scale;
    }
    double selected = (double)event->total.weight / fmax((double)event->unfiltered.weight, 1);
    double share = share_surely_selected(profile, unplaced + in_kernel, sampled * (1 - selected));
    return (struct selected_cpu_time){.sampled = sampled * selected,
                                      .in_kernel = in_kernel * share,
                                      .unreached = placed,
                                      .unexplained = unplaced * share};
}

/* Time that is little in the whole run may be most of a window. */
static bool is_notable_in_selection(const struct profile *profile, enum unreached_cause cause)
{
    const struct profile_event *event = profile->events.items;
    if (!event || !is_partly_selected(profile))
        return false;
    double sampled = event->flags & EVENT_IS_TIME ? (double)event->total.weight
                     : event->frequency           ? (double)event->total.samples * SECOND / (double)event->frequency
                                                  : (double)profile->selected_duration;
    double selected = (double)profile->unreached[cause].selected_time;
    return is_notable_time(selected, selected + sampled);
}

static void describe_rest(struct buffer *out, const struct profile *profile, double rest, bool is_all)
{
    if (!is_all)
        buffer_printf(out, " That leaves %s.", text_duration(rest).text);
    if (profile->properties.method == SAMPLED_BY_TIMER)
        buffer_print(out,
                     " Threads and processes that live for less than a period take none, and this sampler's period "
                     "is at least the kernel's tick. Nor do short programs that it does not reach, such as static ones "
                     "and those that a Go program starts.");
    else
        buffer_print(out, " Threads and processes that live for less than a period take none, so raise -F; in a VM, "
                          "time that the host took for itself may take none either.");
}

bool unsampled_time_explain(const struct profile *profile, struct buffer *out)
{
    double total = (double)profile->cpu_time.total, unsampled = unsampled_time(profile);
    double known = time_of_known_causes(profile), rest = unexplained_time(profile);
    /* The causes' amounts are estimates, and the samples may show that less is missing. */
    double scale = unsampled >= 0 && known > unsampled ? unsampled / known : 1, missing = known * scale + rest;
    bool is_notable = is_notable_time(missing, total);
    for (enum unreached_cause cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++)
        is_notable |= is_notable_in_selection(profile, cause);
    if (!is_notable || missing <= 0)
        return false;

    const struct selection *selection = &profile->selection;
    const char *whole = selection->window || selection->thread || selection->from || selection->to ? "whole " : "";
    if (total >= missing)
        buffer_printf(out, "%s of the %srun's CPU time (%s of %s) has no samples.", text_share(missing, total).text,
                      whole, text_duration(missing).text, text_duration(total).text);
    else
        buffer_printf(out, "At least %s of CPU time has no samples.", text_duration(missing).text);
    size_t headline_size = out->size;
    /* A cause with a small part of the missing time would only distract. */
    for (enum unreached_cause cause = 0; cause < UNREACHED_CAUSE_COUNT; cause++) {
        struct unreached_time_record part = profile->unreached[cause].all;
        part.time = (uint64_t)(time_of_cause(profile, cause) * scale);
        if ((double)part.time >= missing / 10 || is_notable_in_selection(profile, cause))
            unreached_time_describe(out, &part);
    }
    if (profile->properties.method == SAMPLED_BY_TIMER && was_recorded_saying(profile, FOLDER_DELETED_MESSAGE)) {
        buffer_print(out, " See temporary-folder for the cause.");
        return true;
    }
    /* The last moments of a process that was out of reach are never seen, so they are in the rest. */
    if (out->size == headline_size || (rest >= missing / 4 && rest > 2.0 * NOTABLE_UNSAMPLED_TIME))
        describe_rest(out, profile, rest, out->size == headline_size);
    if (profile->properties.method == SAMPLED_BY_TIMER)
        buffer_print(out, " See timer-sampler for what this sampler leaves out. Perf events reach more.");
    return true;
}
