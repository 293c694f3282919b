/* Keeps a distribution of times in constant space, with percentiles that are within 0.2%. A zeroed struct is empty. */
#pragma once

#include <stdint.h>

enum { DURATION_OCTAVES = 64 };

struct durations {
    uint64_t count, total, shortest, longest;
    /* Octave N holds the times from 2^N to 2^(N+1) - 1 nanoseconds; the first also holds 0. */
    uint64_t in_octave[DURATION_OCTAVES];
    /* Each octave that has a time is divided into equal steps, with a count for each. */
    uint64_t *steps[DURATION_OCTAVES];
};

/* Returns the shortest time that an octave holds. */
static inline uint64_t durations_octave_start(int octave)
{
    return octave ? UINT64_C(1) << octave : 0;
}

void durations_add(struct durations *durations, uint64_t time);

/* Returns the shortest time that at least `percent` of the times do not exceed. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);

void durations_free(struct durations *durations);
