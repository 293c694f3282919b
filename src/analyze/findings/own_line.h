/* Finds the line of the user's own code that an instruction works for. */
#pragma once

#include "analyze/findings/search.h"

/* Returns the innermost frame of the program's own among a frame and those that it is inlined into, if any. */
struct code_line own_line_among_inlined(const struct finding_search *search, const struct code *code,
                                        struct frame *frame);

/*
 * Looks among the inlined calls, then in the stacks, and then among the calls of the hot code. If no line of the
 * user's own clearly leads to the place, the result is the place's innermost frame.
 */
struct code_line own_line_find(const struct finding_search *search, struct code_place place);
