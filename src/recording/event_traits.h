/* What an event's name tells about it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Tells whether it counts time or cycles, so that its samples say where time goes. `flags` are enum event_flag. */
bool event_measures_time(const char *name, uint64_t flags);

/* Tells whether any code that runs causes the event, so that a count of 0 can only be a fault of the counter. */
bool event_always_occurs(const char *name);

/*
 * Tells whether the time for a copy of the stack could make the kernel skip samples. An event with a fixed period has a
 * frequency of 0, and may come in bursts.
 */
bool event_may_come_fast(uint64_t frequency);
