/* Copies an interrupted thread's registers and stack to the ring, on Linux. It never touches memory that may be gone.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Returns the head of the ring of stacks after the copy, or 0 if none was made. The ring must be ready. */
uint64_t stack_copy_take(const ucontext_t *context);
