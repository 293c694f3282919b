/* Judges a program by its file, before it is started. All of it may be called in a child of vfork. */
#pragma once

#include "common/collector.h"
#include "formats/hook_layout.h"

/* The hook does not fit if the program's loader or runtime would complain of it. A JVM like that leaves a notice. */
AGENT_ENTRY hook_fit_function hotasm_hook_fit;

/* Does the same for a name that execvp would look for on PATH. */
enum hook_fit program_file_fit_command(const char *name, const char *inbox, const char *hook);
