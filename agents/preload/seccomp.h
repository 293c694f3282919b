/* Judges the seccomp filters that a program installs, before they take effect. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Takes a system call that the program is about to make, with its first three arguments. Returns true if that installs
 * a filter which may forbid one of `calls`, for some arguments.
 */
bool seccomp_would_forbid(long number, long a, long b, long c, const uint32_t *calls, size_t count);
