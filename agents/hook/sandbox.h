/* Keeps the hook from being the cause of a death under the program's own seccomp filter. */
#pragma once

#include <stdbool.h>

/* Tells whether this system call of the program's installs a filter that may forbid one of the hook's. */
bool sandbox_would_forbid_hook(long number, long a, long b, long c);

/* From this call on, the hook makes no system call, starts no agent and enters no program. */
void sandbox_withdraw_hook(void);
bool sandbox_forbids_hook(void);
