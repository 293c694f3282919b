/* Words for CPU time that was out of reach, which a report and a count share. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "recording/record.h"

/* Below this share, the difference between CPU time and samples is the part of a period that each thread ends with. */
#define NOTABLE_UNSAMPLED_SHARE 0.05
#define NOTABLE_UNSAMPLED_TIME (50 * MILLISECOND)

static inline bool is_notable_time(double part, double whole)
{
    return part > NOTABLE_UNSAMPLED_SHARE * whole && part > (double)NOTABLE_UNSAMPLED_TIME;
}

/* Appends a space and sentences that give the amount, the cause and what can be done. */
void unreached_time_describe(struct buffer *out, const struct unreached_time_record *unreached);
