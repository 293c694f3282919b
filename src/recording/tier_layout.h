/* HotSpot's tiers, by its own numbers. Agents include this header, so it depends on nothing of hotasm's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum tier { TIER_INTERPRETER, TIER_PLAIN_C1, TIER_COUNTING_C1, TIER_PROFILING_C1, TIER_C2, TIER_COUNT };

/* Code of these tiers is meant to stay. C1's other two only gather a profile while a program warms up. */
static inline bool tier_is_final(uint64_t tier)
{
    return tier == TIER_PLAIN_C1 || tier == TIER_C2;
}
