/* Keeps the two files that V8 writes with a jitdump out of the working folder, by standing before the C library. */
#pragma once

#include <stdbool.h>

/*
 * From now on the jitdump goes to `inbox`, unless that is NULL, and the log may go nowhere. `inbox` must last. Returns
 * false, and changes nothing, if this process may not make the stand-ins for those files.
 */
bool node_files_divert(const char *inbox, bool discards_log);
