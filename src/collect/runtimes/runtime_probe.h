/* Asks a runtime whether it takes a flag, since one that does not would refuse to run the user's program. */
#pragma once

#include <stdbool.h>

/* Runs a command that should print a version and exit. Tells whether what it prints matches the glob. */
bool runtime_probe_answers(const char *const *arguments, const char *glob);
