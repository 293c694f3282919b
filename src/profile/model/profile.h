/*
 * The selected samples of some recordings, by instruction address. Each is counted at exactly one sampled address of
 * one piece of code. profile/select/profile_builder.h makes a profile, and nothing changes it afterwards.
 */
#pragma once

#include "base/error.h"
#include "isa/isa.h"
#include "profile/model/calls.h"
#include "profile/model/jit_decisions.h"
#include "profile/model/profile_event.h"
#include "profile/model/recording_facts.h"
#include "profile/model/recording_store.h"
#include "profile/model/thread_times.h"
#include "profile/model/timeline.h"

/* Which samples count. */
struct selection {
    const char *window, *thread; /* NULL selects all. */
    uint64_t from, to;           /* These count from the start of each recording. A `to` of 0 is its end. */
    /* Waits count in place of samples. A weight is then blocked time, and each microsecond of that is a sample. */
    bool waits;
};

/* How much a profile keeps. Each level includes those before it. Samples that have stacks always get call paths. */
enum detail { DETAIL_ADDRESSES, DETAIL_PATHS, DETAIL_TIMELINE };

/* What the marks of the selected name add up to. */
struct window_totals {
    uint64_t count, operations;
    uint64_t unended, stray_ends;
    bool are_cut; /* --from or --to cut a window, so its operations no longer match its samples. */
};

/* A runtime's own work of one kind in the selected time. The spans of different threads add up. */
struct activity_totals {
    uint64_t count, time;
};

/* The CPU time that one cause kept from the sampler. */
struct unreached_totals {
    struct unreached_time_record all; /* Its programs are those of the first recording that names any. */
    uint64_t selected_time;           /* This takes the time to be spread evenly from its start to its end. */
};

struct profile {
    struct recording_store *store; /* Analysis goes on interning names here, so the store alone still grows. */
    struct selection selection;
    enum detail detail;
    size_t recording_count;
    struct run_properties properties; /* They are the first recording's. */
    const struct isa *isa;            /* This is NULL if this hotasm cannot decode the architecture. */
    struct damage damage;
    VECTOR(struct run_ending) endings; /* There is one for each recording, in their order. */
    VECTOR(struct diagnostic_record) recorded_diagnostics;

    struct cpu_time_record cpu_time;
    struct unreached_totals unreached[UNREACHED_CAUSE_COUNT];
    uint64_t duration, selected_duration;
    struct window_totals windows;
    struct activity_totals activities[ACTIVITY_KIND_COUNT];
    name_vector window_names, thread_names; /* Messages offer these when the selection is empty. */

    VECTOR(struct profile_event) events;
    VECTOR(struct code *) codes;
    struct calls calls;
    /* Unless waits are what is selected, these are those that have a stack and are not idle. A weight is blocked time.
     */
    VECTOR(struct call_path) waits;
    name_vector monitor_classes;
    struct thread_times threads;
    struct look_ahead_sums look_ahead;
    struct jit_decisions jit;
    struct timeline timeline;
    struct arena arena; /* It holds the codes. */
};

/*
 * Returns the nanoseconds of CPU time that one unit of the first event's weight stands for, or 0 if that is not known.
 * For cycles, this is a mean over the whole run.
 */
double profile_time_per_weight(const struct profile *profile);

/* Returns how many operations the selected windows did, or 0 if that is not known. */
uint64_t profile_operations(const struct profile *profile);

/* Gives the work of an operation in user code, as look-ahead estimates it. Returns false if that is not known. */
bool profile_work_per_operation(const struct profile *profile, struct work_sums *work);

void profile_free(struct profile *profile);
DEFINE_AUTO_POINTER(struct profile, profile_free)
