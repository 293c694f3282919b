/* Puts into words how a run ended, where that changes what its figures mean. */
#pragma once

#include "recording/diagnostic_kinds.h"
#include "recording/record.h"

/* Returns a message that the caller frees, and sets *kind. It returns NULL for a run that ended as it should. */
char *ending_explain(const struct end_record *end, enum diagnostic_kind *kind);
