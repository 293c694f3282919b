/* Copies an interrupted thread's registers and stack to the ring, on Linux. It never touches memory that may be gone.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* Returns the head of the ring of stacks after the copy, or 0 if none was made. The ring must be ready. */
uint64_t stack_copy_take(const ucontext_t *context);

/* Copies up to `limit` bytes from a stack pointer up, as far as that is safe. */
size_t stack_copy_top(uint8_t *to, uintptr_t bottom, size_t limit);

/* Copies up to `limit` bytes from below it, as far as its page goes, so that they end at `to`. */
size_t stack_copy_below(uint8_t *to, uintptr_t bottom, size_t limit);
