/* Tries the hardware counters on hotasm itself, since a PMU that accepts an event need not count or sample it. */
#pragma once

#include <stdbool.h>

enum pmu_state {
    PMU_WORKS,
    PMU_REFUSED, /* The caller's own attempt will tell why. */
    PMU_ABSENT,
    PMU_DOES_NOT_COUNT,
    PMU_DOES_NOT_INTERRUPT,
    PMU_IS_TAKEN,
};

struct pmu_trial {
    enum pmu_state state;
    unsigned precise_level; /* If it works, cycles gave a sample at this level. */
};

/*
 * Samples the cycles of a short loop. With `prefers_exact`, it begins with the PMU's most precise level, if that has no
 * skid. It takes under a millisecond if all works, and otherwise some tens of them.
 */
struct pmu_trial pmu_trial_run(bool prefers_exact);

/* Returns a clause about a PMU that does not work, such as "this machine has no hardware counters". */
const char *pmu_state_describe(enum pmu_state state);
