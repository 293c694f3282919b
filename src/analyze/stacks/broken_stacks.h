/* Tells whole stacks from those that end early. */
#pragma once

#include "analyze/report/report.h"

/* Start with all zeros but for the profile. */
struct stack_judge {
    const struct profile *profile;
    struct map verdicts;
};

/* True if a stack was taken, and does not reach the start of its thread. */
bool stack_is_broken(struct stack_judge *judge, const struct call_path *path);

void stack_judge_free(struct stack_judge *judge);

/* The broken-stacks diagnostic. */
void check_stacks(struct report *report);
