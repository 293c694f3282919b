#include "collect/program/time_audit.h"

#include "base/text.h"
#include "collect/os/host.h"
#include "recording/unreached_time.h"

#include <poll.h>

/* A process that uses this much CPU time after the program's end is not merely ending too. */
#define BUSY_TIME (10 * MILLISECOND)

enum { NAMED_PROGRAM_LIMIT = 3, SURVIVOR_NAP_MILLISECONDS = 50, SURVIVOR_NAP_LIMIT = 10 };

struct program_time {
    struct process_name name;
    uint64_t time;
};

/* The processes that one cause has kept from being measured. */
struct suspects {
    VECTOR(struct program_time) programs;
    uint64_t time, count, from, until;
};

static void add_suspect(struct suspects *suspects, const struct process_share *share, uint64_t time)
{
    suspects->from = suspects->count ? MIN(suspects->from, share->from) : share->from;
    suspects->until = MAX(suspects->until, share->until);
    suspects->time += time;
    suspects->count++;
    vector_each (program, &suspects->programs) {
        if (text_equal(program->name.text, share->name.text)) {
            program->time += time;
            return;
        }
    }
    if (*share->name.text)
        vector_push(&suspects->programs, {.name = share->name, .time = time});
}

static void suspects_free(struct suspects *suspects)
{
    vector_free(&suspects->programs);
}

static int by_falling_time(const void *left, const void *right)
{
    ORDER_BY(((const struct program_time *)right)->time, ((const struct program_time *)left)->time);
    return 0;
}

static const char *name_suspects(struct arena *arena, struct suspects *suspects)
{
    vector_sort(&suspects->programs, by_falling_time);
    AUTO(buffer_free) struct buffer names = {0};
    size_t count = suspects->programs.count, named = MIN(count, NAMED_PROGRAM_LIMIT);
    for (size_t i = 0; i < named; i++)
        buffer_printf(&names, "%s\"%s\"",
                      !i               ? ""
                      : i + 1 == count ? " and "
                                       : ", ",
                      suspects->programs.items[i].name.text);
    if (count > named)
        buffer_printf(&names, " and %zu more", count - named);
    return arena_format(arena, "%s", buffer_text(&names));
}

void time_audit_start(struct time_audit *audit, struct target *target, uint64_t counted)
{
    target_look(target);
    process_tree_start_measuring(&target->tree);
    audit->started_at = clock_now();
    audit->used_before = process_tree_usage(&target->tree);
    audit->counted_before = counted;
    audit->stolen_before = host_stolen_time();
}

static uint64_t in_time(const struct time_audit *audit, uint64_t now, uint64_t before)
{
    return (uint64_t)(audit->part_in_time * (double)saturating_subtract(now, before));
}

void time_audit_stop(struct time_audit *audit, struct target *target, uint64_t deadline)
{
    target_look(target);
    uint64_t now = clock_now();
    audit->part_in_time = now > deadline ? (double)saturating_subtract(deadline, audit->started_at) /
                                               (double)(now - audit->started_at + 1)
                                         : 1;
    struct cpu_usage usage = process_tree_usage(&target->tree);
    uint64_t used = in_time(audit, usage.total, audit->used_before.total);
    uint64_t kernel = MIN(in_time(audit, usage.kernel, audit->used_before.kernel), used);
    audit->cpu_time = (struct cpu_time_record){.total = used, .user = used - kernel, .kernel = kernel};
}

void time_audit_compare(struct time_audit *audit, uint64_t counted)
{
    audit->is_counted = counted;
    counted = in_time(audit, counted, audit->counted_before);
    audit->uncounted = saturating_subtract(audit->cpu_time.total, counted);
    /* perf's clock also has orphans that were never seen. Unlike the scheduler's, it runs on while a VM is paused. */
    uint64_t stolen = in_time(audit, host_stolen_time(), audit->stolen_before);
    audit->cpu_time.total = MAX(audit->cpu_time.total, saturating_subtract(counted, stolen));
}

static void set_unreached(struct time_audit *audit, enum unreached_cause cause, struct suspects *suspects,
                          uint64_t time)
{
    audit->unreached[cause] = (struct unreached_time_record){.cause = cause,
                                                             .time = MIN(time, audit->cpu_time.total),
                                                             .from = suspects->from,
                                                             .until = suspects->until,
                                                             .programs = name_suspects(&audit->arena, suspects)};
}

static void find_causes_for_perf(struct time_audit *audit, const struct process_tree *tree,
                                 const process_shares *shares)
{
    AUTO(suspects_free) struct suspects privileged = {0};
    vector_each (share, shares)
        if (share->reach == REACH_PRIVILEGED)
            add_suspect(&privileged, share, share->own_time + share->unseen_time);
    uint64_t time = privileged.time;
    if (audit->is_counted) {
        /* Each may have run for two intervals more than was seen. Time in user code cannot be that of an ending. */
        uint64_t in_user_code = saturating_subtract(audit->uncounted, audit->cpu_time.kernel);
        if (!privileged.count && (!tree->options.guesses_privilege || in_user_code < audit->uncounted / 2))
            in_user_code = 0;
        time = MIN(MAX(time + privileged.count * 2 * tree->interval, in_user_code), audit->uncounted);
        set_unreached(audit, UNREACHED_ENDINGS, &(struct suspects){0}, audit->uncounted - time);
    }
    set_unreached(audit, UNREACHED_PRIVILEGED, &privileged, time);
}

static void find_causes_by_process(struct time_audit *audit, const process_shares *shares,
                                   const struct map *sampled_time)
{
    AUTO(suspects_free) struct suspects unsampled = {0};
    AUTO(suspects_free) struct suspects partly_sampled = {0};
    vector_each (share, shares) {
        uint64_t sampled = map_get(sampled_time, (uint64_t)share->pid, 0),
                 missing = saturating_subtract(share->own_time, sampled);
        if (share->reach == REACH_EARLIER)
            continue;
        /* A shell may have had a sample before its exec. */
        if (sampled <= share->own_time / 20 && missing >= 2 * BUSY_TIME)
            add_suspect(&unsampled, share, missing);
        else if (missing > share->own_time / 4 && missing > NOTABLE_UNSAMPLED_TIME)
            add_suspect(&partly_sampled, share, missing);
    }
    set_unreached(audit, UNREACHED_PROCESS, &unsampled, unsampled.time);
    set_unreached(audit, UNREACHED_THREADS, &partly_sampled, partly_sampled.time);
}

void time_audit_find_causes(struct time_audit *audit, const struct target *target, const struct map *sampled_time)
{
    AUTO(vector_free) process_shares shares = process_tree_shares(&target->tree);
    if (sampled_time)
        find_causes_by_process(audit, &shares, sampled_time);
    else
        find_causes_for_perf(audit, &target->tree, &shares);
}

static const char *explain_earlier_children(struct time_audit *audit, const struct target *target,
                                            const struct map *sampled_time)
{
    AUTO(vector_free) process_shares shares = process_tree_shares(&target->tree);
    AUTO(suspects_free) struct suspects earlier = {0};
    const struct process_share *busiest = NULL;
    vector_each (share, &shares) {
        uint64_t time = share->own_time + share->unseen_time;
        if (share->reach != REACH_EARLIER || !time || (sampled_time && map_get(sampled_time, (uint64_t)share->pid, 0)))
            continue;
        add_suspect(&earlier, share, time);
        if (!busiest || time > busiest->own_time + busiest->unseen_time)
            busiest = share;
    }
    if (!busiest || !is_notable_time((double)earlier.time, (double)(earlier.time + audit->cpu_time.total)))
        return NULL;
    return arena_format(&audit->arena,
                        "Child processes that were running before the attach are left out. They (%s) used %s of CPU "
                        "time, against %s that is measured here. Attach to one of them, as with -p %d.",
                        name_suspects(&audit->arena, &earlier), text_duration((double)earlier.time).text,
                        text_duration((double)audit->cpu_time.total).text, busiest->pid);
}

/* Adds those whose CPU time has grown well past their `own_time`. Returns whether any is ready to run. */
static bool find_busy(const process_shares *survivors, struct suspects *busy)
{
    bool is_any_ready = false;
    vector_each (survivor, survivors) {
        struct process_usage now;
        if (!process_read_usage(survivor->pid, &now) || now.has_ended)
            continue;
        is_any_ready |= now.is_ready_to_run;
        survivor->name = now.name;
        if (now.own.total >= survivor->own_time + BUSY_TIME)
            add_suspect(busy, survivor, now.own.total - survivor->own_time);
    }
    return is_any_ready;
}

static const char *explain_survivors(struct time_audit *audit, const struct target *target)
{
    AUTO(vector_free) process_shares survivors = process_tree_survivors(&target->tree);
    vector_each (survivor, &survivors)
        survivor->own_time = process_cpu_time(survivor->pid);
    AUTO(suspects_free) struct suspects busy = {0};
    bool goes_on = survivors.count;
    for (int nap = 0; goes_on && nap < SURVIVOR_NAP_LIMIT; nap++) {
        poll(NULL, 0, SURVIVOR_NAP_MILLISECONDS);
        goes_on = find_busy(&survivors, &busy) && !busy.count;
    }
    if (!busy.count)
        return NULL;
    return arena_format(&audit->arena,
                        "The measurement ended with the command's own process, but %s went on working, and that work "
                        "is left out. Make the command wait for it, or attach to it with -p.",
                        name_suspects(&audit->arena, &busy));
}

const char *time_audit_explain_outsiders(struct time_audit *audit, const struct target *target,
                                         const struct end_record *end, const struct map *sampled_time)
{
    if (target->is_attached)
        return explain_earlier_children(audit, target, sampled_time);
    return end->kind == ENDING_EXIT && !end->was_interrupted ? explain_survivors(audit, target) : NULL;
}

void time_audit_free(struct time_audit *audit)
{
    arena_free(&audit->arena);
}
