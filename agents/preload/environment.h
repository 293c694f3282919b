/*
 * An agent's place in LD_PRELOAD. It takes itself out when a program starts, and puts itself back for each exec that
 * it has checked. So the program finds the variable as its user left it, and a program that is started in a way that we
 * do not see gets nothing that could harm it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What an agent changes in the environment of the next program. */
struct environment_change {
    const char *agent_name; /* A preloaded library whose file name starts with this is taken out. */
    const char *library;    /* This is preloaded, unless it is NULL. */
    /* It goes before the program's own libraries, and AddressSanitizer is told to allow that. */
    bool goes_first;
    const char *dropped_variable; /* This is removed, unless it is NULL. */
    bool avoids_system_calls;
};

/* Returns the value of a variable, or NULL. `variables` may be NULL. */
char *environment_get(char *const *variables, const char *name);

/* Returns the C library's `environ`. It is NULL before that library has started, and in a program that has none. */
char **environment_current(void);

/* Returns the entry of LD_PRELOAD that names this agent, which is *length bytes long, or NULL. */
const char *environment_find_agent(char *const *variables, const char *agent_name, size_t *length);

/* Takes the agent out of the program's own variables, in place. */
void environment_hide_agent(char **variables, const char *agent_name);

/* Returns the size of the memory that environment_copy needs. */
size_t environment_size(char *const *variables, const struct environment_change *change);

/* Makes a changed copy of `variables` in `memory`. */
char **environment_copy(char *const *variables, const struct environment_change *change, void *memory);

/* Between these two, `environ` preloads the agent, for the C library to pass to a shell. Threads may overlap. */
void environment_begin_showing(const struct environment_change *change);
void environment_end_showing(void);

/* In the child of a fork, forgets what other threads were showing. */
void environment_reset_in_child(void);
