/* Says what makes a diff less certain, and refuses runs that cannot be compared. */
#pragma once

#include "analyze/model/diff.h"

/* What all runs must share, or had better. All zeros is the state before the first run. */
struct run_conditions {
    const char *path, *event, *architecture, *processor, *sampler;
    uint64_t flags;
    enum precision precision;
};

/* Adds a diagnostic, unless the diff has that message already. */
void diff_diagnose(struct diff *diff, enum diagnostic_kind kind, const char *message);

/* Holds a run, which must have an event, against the first. It also sets the diff's event. */
struct error *diff_check_conditions(struct diff *diff, const struct profile *profile, const char *path,
                                    struct run_conditions *first);

/* Repeats those of a run's diagnostics that make its costs wrong, at most two of each kind. */
void diff_carry_diagnostics(struct diff *diff, const struct report *report, const char *path);
