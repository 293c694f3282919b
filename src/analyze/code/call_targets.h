/* Names what calls, and jumps out of a piece of code, go to. */
#pragma once

#include "analyze/code/decoded_code.h"

/*
 * Returns the target's name, which the caller borrows. Returns NULL if it has none, or the instruction has no target.
 */
const char *call_target_name(const struct isa *isa, const struct decoded_code *decoded, size_t index);

/*
 * Sets `never_returns` on calls such as abort. Otherwise the code after such a call would seem to be reached from it,
 * which hides loops and idioms.
 */
void find_calls_that_never_return(const struct isa *isa, struct decoded_code *decoded);
