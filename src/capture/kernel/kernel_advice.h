/* Says why the kernel's names or code cannot be had, as "CAUSE; FIX". `root` goes before /proc and /sys. */
#pragma once

#include "base/memory.h"

/* Explains a /proc/kallsyms that gave no addresses. */
NEVER_NULL const char *kernel_advice_on_symbols(const char *root);

/* Explains a /proc/kcore that gave no code. `failure` is the errno of opening it, or 0. */
NEVER_NULL const char *kernel_advice_on_code(const char *root, int failure);
