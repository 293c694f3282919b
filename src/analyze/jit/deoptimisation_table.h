/* Sums a profile's deoptimisations. */
#pragma once

#include "analyze/model/deoptimisations.h"

enum deoptimisation_grouping {
    BY_PLACE_AND_CAUSE,
    BY_METHOD, /* A row's `first` then says nothing of the others' places and causes. */
};

/* The caller frees the table. */
deoptimisation_table deoptimisations_sum(const struct jit_decisions *decisions, enum deoptimisation_grouping grouping);

/* Does the same for one JVM. */
deoptimisation_table deoptimisations_sum_in(const struct jit_decisions *decisions, const struct runtime *runtime,
                                            enum deoptimisation_grouping grouping);
