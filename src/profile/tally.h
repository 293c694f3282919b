/* How many samples, and the sum of their periods. */
#pragma once

#include <stdint.h>

struct tally {
    uint64_t samples, weight;
};

static inline void tally_add(struct tally *sum, struct tally more)
{
    sum->samples += more.samples;
    sum->weight += more.weight;
}
