/* Holds what was sampled or counted against the CPU time of the whole process tree, and finds out what is missing. */
#pragma once

#include "base/arena.h"
#include "collect/program/target.h"

/* A zeroed struct has measured nothing. */
struct time_audit {
    uint64_t started_at, stolen_before, counted_before;
    struct cpu_usage used_before;

    struct cpu_time_record cpu_time;
    double part_in_time; /* This part of the measured span lay before the deadline. */
    bool is_counted;
    uint64_t uncounted;
    struct unreached_time_record unreached[UNREACHED_CAUSE_COUNT]; /* Those with a time of 0 did not occur. */
    struct arena arena;
};

/* `counted` is the CPU time that perf events have seen so far, or 0 if that is not known. */
void time_audit_start(struct time_audit *audit, struct target *target, uint64_t counted);

/* Sets `cpu_time`. If the measurement was over at an earlier `deadline`, the time since is taken off in proportion. */
void time_audit_stop(struct time_audit *audit, struct target *target, uint64_t deadline);

/* Takes what perf events have counted, or 0. Read that after time_audit_stop, so that it cannot lag behind the tree. */
void time_audit_compare(struct time_audit *audit, uint64_t counted);

/*
 * Sets `unreached`, once all samples are in. `sampled_time` maps pids to the CPU time that their samples stand for. It
 * is NULL for perf events, which reach every process that is not privileged.
 */
void time_audit_find_causes(struct time_audit *audit, const struct target *target, const struct map *sampled_time);

/*
 * Returns a message, in the audit's arena, about busy processes that were no part of the measurement, or NULL. They are
 * the children from before an attach, or those that a program left behind. To tell those from idle ones takes a moment.
 */
const char *time_audit_explain_outsiders(struct time_audit *audit, const struct target *target,
                                         const struct end_record *end, const struct map *sampled_time);

void time_audit_free(struct time_audit *audit);
