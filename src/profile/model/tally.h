/* How many samples there are, and the sum of their periods. A pointer to tallies has one for each event. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct tally {
    uint64_t samples, weight;
};

static inline void tally_add(struct tally *sum, struct tally more)
{
    sum->samples += more.samples;
    sum->weight += more.weight;
}

static inline void tallies_add(struct tally *sums, const struct tally *more, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        tally_add(&sums[i], more[i]);
}

static inline bool tallies_have_any(const struct tally *tally, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        if (tally[i].samples)
            return true;
    return false;
}

/* Orders the hotter first: by the first event's weight, then by the next. */
static inline int tallies_compare(const struct tally *a, const struct tally *b, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        ORDER_BY(b[i].weight, a[i].weight);
    return 0;
}
