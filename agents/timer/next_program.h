/* Decides whether the agent goes into a program that this process is about to start. It is safe after a vfork. */
#pragma once

#include <stdbool.h>

struct next_program {
    const char *path;
    const char *name;       /* If this is not NULL, a report calls the program so, and not by its path. */
    bool searches_path;     /* A name without a slash is looked for on PATH. */
    bool may_change_folder; /* posix_spawn has actions to take first, so a relative path may mean another file. */
    char *const *variables;
};

/* Returns true if the agent may be preloaded. Otherwise it reports why, if that is worth knowing. */
bool next_program_takes_agent(const struct next_program *program);

/* Call this if such a program did start. It reports one that next_program_takes_agent could not find. */
void next_program_started_without_agent(const struct next_program *program);
