/* Puts into words how a run ended, where that changes what its figures mean. */
#pragma once

#include "recording/record.h"

/* Tells whether the program crashed or was killed outright, so that its runtime could not report its last code. */
bool ending_is_sudden(const struct end_record *end);

/* Returns a message that the caller frees, or NULL for a run that ended as it should. */
char *ending_explain(const struct end_record *end);
