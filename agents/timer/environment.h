/*
 * The agent's place in LD_PRELOAD. It takes itself out when a program starts, and puts itself back for each exec that
 * it has checked. So a program that is started in a way that we do not see gets nothing that could harm it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns the value of a variable, or NULL. `variables` may be NULL. */
char *environment_get(char *const *variables, const char *name);

/* Returns the C library's `environ`. It is NULL before that library has started, and in a program that has none. */
char **environment_current(void);

/* Takes the agent out of the program's own variables, in place. Returns false if it was not there. */
bool environment_hide_agent(char **variables);

/* Returns the path by which the agent was preloaded. */
const char *environment_agent_path(void);

/* Returns the size of the memory that the next two functions need. */
size_t environment_size(char *const *variables);

/* Makes a copy of `variables` in `memory`, in which the agent is preloaded. */
char **environment_with_agent(char *const *variables, void *memory);

/* Makes a copy without the agent. Only one for which environment_has_agent is true needs that. */
char **environment_without_agent(char *const *variables, void *memory);
bool environment_has_agent(char *const *variables);

/* Between these two, `environ` preloads the agent, for the C library to pass to a shell. Threads may overlap. */
void environment_begin_showing(void);
void environment_end_showing(void);

/* In the child of a fork, forgets what other threads were showing. */
void environment_reset_in_child(void);
