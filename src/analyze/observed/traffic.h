/* How often look-ahead saw instructions run and ways taken, and what their accesses ask of the caches. */
#pragma once

#include "analyze/code/code_analysis.h"

static inline double executions_of(const struct code_analysis *analysis, uint32_t index)
{
    return analysis->facts[index].observed ? (double)analysis->facts[index].observed->executions : 0;
}

/* Returns what look-ahead saw of a branch or a call, with rough rates where there are no exact ones, or NULL. */
static inline const struct observed *outcomes_of(const struct code_analysis *analysis, uint32_t index)
{
    const struct observed *observed = analysis->facts[index].observed;
    return observed && observed->rough ? observed->rough : observed;
}

/* Returns how often a loop goes round each time that it is entered, however roughly that is known, or NAN. */
double turns_of(const struct code_analysis *analysis, uint32_t loop);

/* Returns how often one block went on to another, or NAN if that is not known. */
double traffic_between(const struct code_analysis *analysis, uint32_t from, uint32_t to);

/* Returns the recorded sizes, with those of a typical processor for the first two levels if they are not known. */
struct cache_sizes caches_of(const struct profile *profile);

/* Tells whether an instruction may well wait by itself: for memory, another core, a divider or a callee. */
bool may_be_slow(const struct code_analysis *analysis, uint32_t index, struct cache_sizes caches);
