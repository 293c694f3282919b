/* Finds the dtrace command, and writes the script for it. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

/* On PATH, or where systems keep it. Passes over SystemTap's script of that name. */
struct error *dtrace_program_find(char **path);

/* What to say of a dtrace that turns out to be SystemTap's. */
NEVER_NULL struct error *dtrace_program_is_wrong(const char *path);

NEVER_NULL char *dtrace_program_script(uint64_t rate, pid_t supervisor);
