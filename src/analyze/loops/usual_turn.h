/* The instructions that a turn of an innermost loop usually runs. */
#pragma once

#include "analyze/code/code_analysis.h"

/* All zeros is empty. */
struct usual_turn {
    VECTOR(uint32_t) instructions; /* They are in the order in which they run, and have no padding. */
    bool has_call;
    bool has_choice; /* It has a branch that stays in the loop either way, and that goes both ways. */
};

/* At each branch, it takes the way that look-ahead saw most. The result is empty if no way is known to be usual. */
struct usual_turn usual_turn_find(const struct code_analysis *analysis, uint32_t loop);

static inline void usual_turn_free(struct usual_turn *turn)
{
    vector_free(&turn->instructions);
}
