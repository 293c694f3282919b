/* Tells the waits of threads that have nothing to do, such as a pool's or a JVM's own, from the program's real ones. */
#pragma once

#include "profile/model/profile.h"

/* Set `profile`, whose threads must have been selected, and leave the rest as zeros. */
struct idle_judge {
    const struct profile *profile;
    struct map site_signs, stack_signs, dormant_threads, idle_so_far;
    bool knows_dormant_threads;
};

/* The path has the wait's code and its stack. */
bool idle_judge_is_idle(struct idle_judge *judge, const struct call_path *path, uint32_t pid, uint32_t tid);

/* Tells whether a wait is in Object.wait, which is for a monitor too. */
bool idle_judge_is_in_object_wait(struct idle_judge *judge, const struct call_path *path);

void idle_judge_free(struct idle_judge *judge);
