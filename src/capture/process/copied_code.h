/*
 * Recognises native code that a process has copied into memory of its own: its text moved to huge pages, or a single
 * function. The system calls such memory anonymous, so only its bytes tell which file they are from.
 */
#pragma once

#include "capture/process/code_map.h"

/*
 * Looks at the code that a sample fell in, if nothing describes it or it is a copy that may have been overwritten.
 * Returns true if the process's mappings, and those in the recording, have changed for it.
 */
bool copied_code_update(struct process_code *process, struct code_location location, const struct sample *sample);

/*
 * Does what code_map_add_mapping does, in a live run. If memory without a file takes the place of a module's code, it
 * looks for a copy at once, since the process may have ended, or have forked, by its first sample there.
 */
void copied_code_add_mapping(struct process_code *process, const struct mapping_event *mapping, struct module *module);
