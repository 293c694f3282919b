/* HotSpot's tiers, by its own numbers. Agents include this header, so it depends on nothing. */
#pragma once

enum tier { TIER_INTERPRETER, TIER_PLAIN_C1, TIER_COUNTING_C1, TIER_PROFILING_C1, TIER_C2, TIER_COUNT };
