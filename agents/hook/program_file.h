/* Judges a program by its file, before it is started. All of it may be called in a child of vfork. */
#pragma once

#include "common/collector.h"
#include "formats/hook_layout.h"
#include "preload/next_program.h"

/* The hook does not fit if the program's loader or runtime would complain of it. A JVM like that leaves a notice. */
enum hook_fit program_file_fit(const struct next_program *program, const char *inbox, const char *hook);

/* hotasm asks the same of the command. */
AGENT_ENTRY hook_fit_function hotasm_hook_fit;
