/* Finds the first stretch of a walk that can be taken for the program's own. */
#pragma once

#include "lookahead/walk_request.h"

enum { SLICE_LENGTH = 24000 };

/* Puts the walker at the request's snapshot. Returns false if no walk can start there. */
bool footing_start(struct walker *walker, const struct walk_request *request);

/*
 * A walk that a guess has led astray starts once more, and guesses otherwise.
 *
 * By the time that memory is read, the program may have finished with the data of its innermost calls, and cleared it.
 * The walk then gives those calls up, one after another, until it is in a caller that starts on fresh data. If there is
 * none, the slice that this returns has no events.
 */
struct walk_slice footing_find(struct walker *walker, const struct walk_request *request);
