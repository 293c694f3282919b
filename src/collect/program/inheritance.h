/* What hotasm was given for the program's sake, and must not keep once the program has it. */
#pragma once

#include <stdbool.h>
#include <sys/time.h>

/*
 * Closes our copies of the inherited descriptors, so that the other end of a pipe, or whoever waits for a lock, sees
 * what the program does with its own. Standard error stays open, and in the first process of a pid namespace all three
 * streams do.
 */
void inheritance_close_descriptors(bool keeps_standard_output);

/* An exec keeps these timers, as one that alarm set, and a fork does not. */
struct inherited_timers {
    struct itimerval real, user_time, cpu_time;
};

/* Stops our timers, and returns what was left of them. */
struct inherited_timers inheritance_take_timers(void);
void inheritance_start_timers(const struct inherited_timers *timers);
