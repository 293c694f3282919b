/* One event of a profile, which is a column of its report: its totals, and how far its samples can be trusted. */
#pragma once

#include "profile/model/tally.h"

struct pmu_share {
    const char *pmu;
    struct tally tally;
};

/* How the address of a sample relates to the instruction that caused it. */
enum precision {
    PRECISION_UNKNOWN,
    PRECISION_UNBOUNDED, /* The interrupt came some time after the counter had overflowed. */
    PRECISION_NEXT_INSTRUCTION,
    PRECISION_EXACT,
    PRECISION_DISPATCH, /* The instruction was entering the processor, which may have been waiting for an earlier one.
                         */
};

/* The program used `enabled` of CPU time, and the event had a counter for `running` of that. Both are 0 if not known.
 */
struct counter_times {
    double enabled, running;
};

struct profile_event {
    const char *name;
    const char *driver; /* This names the PMU of a hardware event. It is NULL if `pmus` has several. */
    uint64_t flags, frequency, precise_level;
    struct tally total;
    struct tally unfiltered;       /* These are the whole run's samples, for comparing with its CPU time. */
    struct tally guessed;          /* These fell at an address that had more than one owner. */
    uint64_t exact_samples;        /* The kernel marked this many of `unfiltered` as having no skid. */
    struct tally of_other_threads; /* These are in the selected time, but not in the selected threads. */
    uint64_t lost, unfiltered_lost, throttles, throttled_time; /* Nothing tells which threads these were in. */
    uint64_t not_taken; /* This is the part of `lost` that the kernel is known to have had no time for. */
    struct counter_times times, unfiltered_times;
    uint64_t unfiltered_count; /* This is what its counters read, whatever became of the samples. */
    double scaled_count;       /* This is that count, raised as the weights are. */
    bool is_scaled;            /* Its weights have been raised to make up for the time without a counter. */
    VECTOR(struct pmu_share) pmus;
};

enum precision profile_event_precision(const struct profile_event *event);

/* Returns the name that JSON has for it, or NULL if it is not known. */
const char *precision_name(enum precision precision);

/* Tells whether its samples are spread over time, as those of a clock and of cycles are. The others count occurrences.
 */
bool profile_event_is_periodic(const struct profile_event *event);

/* Tells whether the instruction that caused a sample may lie any distance before the sample's address. */
bool profile_event_hides_cause(const struct profile_event *event);

/* Returns the part of all threads' samples that was lost in the selected time. */
double profile_event_lost_share(const struct profile_event *event);

/* Returns the part of the selected CPU time in which it had a counter, or a negative number if that is not known. */
double profile_event_running_share(const struct profile_event *event);
