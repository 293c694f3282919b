#pragma once

#include <stdbool.h>

/* Tells whether this system call of the program's installs a seccomp filter that may forbid one of the agent's. */
bool seccomp_filter_would_forbid_agent(long number, long a, long b, long c);
