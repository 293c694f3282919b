/* Finds the dtrace command, and writes the script for it. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Finds dtrace on PATH or where systems keep it, passing over SystemTap's script of that name. The caller frees the
 * path.
 */
struct error *dtrace_program_find(char **path);

/* Returns the error for a dtrace that turns out to be SystemTap's. */
NEVER_NULL struct error *dtrace_program_is_wrong(const char *path);

/* Returns the D script with the rate, the clock and the supervisor's pid filled in. The caller frees it. */
NEVER_NULL char *dtrace_program_script(uint64_t rate, pid_t supervisor, bool with_stacks);
