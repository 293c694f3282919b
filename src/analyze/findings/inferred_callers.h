/* Without stacks, finds the lines that call a function from the calls in the code that was sampled or walked. */
#pragma once

#include "analyze/findings/causes.h"

/*
 * Divides a share among the user's lines that lead to a call of any function that the globs match. `is_passed`, unless
 * it is NULL, picks frames of the user's own that are no answer, so that their callers are taken.
 */
void causes_infer(struct finding_search *search, struct causes *causes, const char *const *globs, double share,
                  bool (*is_passed)(struct code_line line));

/*
 * Returns the user's line that made nearly all the direct calls of some code that look-ahead saw, or all NULL. The
 * caller need not be hot, and a loop that only calls something slow is not.
 */
struct code_line walked_caller_of(const struct finding_search *search, const struct code *callee);

/* Tells whether the program's own code, or any generated code, has a call of such a function where it was sampled. */
bool program_has_call(const struct profile *profile, const char *const *globs);
