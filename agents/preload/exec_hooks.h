/* The hooks by which a preloaded agent follows the program into those that it starts. */
#pragma once

/* Does what execveat does, by way of the agent. */
long exec_hooks_exec_at(int folder_fd, const char *path, char *const *arguments, char *const *variables, int flags);
