/* Finds the first stretch of a walk that can be taken for the program's own. */
#pragma once

#include "lookahead/walk_request.h"

enum { SLICE_LENGTH = 24000 };

/*
 * By the time that memory is read, the program may have finished with the data of its innermost calls, and cleared it.
 * The walk then gives those calls up, one after another, until it is in a caller that starts on fresh data. If there is
 * none, the slice that this returns has no events.
 */
struct walk_slice footing_find(struct walker *walker, const struct walk_request *request);
