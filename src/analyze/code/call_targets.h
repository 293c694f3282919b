/* Where calls, and jumps out of a piece of code, go. */
#pragma once

#include "analyze/code/decoded_code.h"

/* NULL for any other instruction, and for a target without a name. */
const char *call_target_name(const struct isa *isa, const struct decoded_code *decoded, size_t index);

/* Or what follows such a call would seem to be reached from it, which hides loops and idioms. */
void mark_calls_that_never_return(const struct isa *isa, struct decoded_code *decoded);
