/* A distribution of times in constant space, whose percentiles are within 0.2%. All zeros is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DURATION_OCTAVES = 64 };

struct durations {
    uint64_t count, total, shortest, longest;
    /* Octave N holds the times from 2^N to 2^(N+1) - 1 nanoseconds; the first also holds 0. */
    uint64_t in_octave[DURATION_OCTAVES];
    uint64_t *steps[DURATION_OCTAVES];
};

void durations_add(struct durations *durations, uint64_t time);

/* The shortest time that at least `percent` of them do not exceed. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);

void durations_free(struct durations *durations);
