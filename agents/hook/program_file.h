/* Judges a program by its file, before it is started. All of it may be called in a child of vfork. */
#pragma once

#include "common/collector.h"
#include "formats/hook_layout.h"

/* Returns false if the program's loader or runtime would complain of the hook. A JVM like that leaves a notice. */
AGENT_ENTRY hook_suits_function hotasm_hook_suits;

/* Does the same for a name that execvp would look for on PATH. */
bool program_file_suits_command(const char *name, const char *inbox);
