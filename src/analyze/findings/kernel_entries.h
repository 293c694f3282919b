/* Tells how the program entered the kernel from its samples in user code, which even a plain user has. */
#pragma once

#include "analyze/findings/causes.h"

bool follows_system_call(const struct code *code, const struct isa *isa, uint32_t offset);

/*
 * Returns the samples at system calls' instructions, by the function that has the instruction. An interrupt that comes
 * while a call returns is taken just after it, and the timer sampler has all of the call's time there.
 */
struct causes find_system_call_entries(const struct finding_search *search);

/* Tells whether a function's system calls put a thread to sleep or wake one, and so are an effect of locks or waits. */
bool is_for_waiting(const char *function);

/* Returns the share of the entries that is for waiting. */
double entries_for_waiting(const struct causes *entries);
