/*
 * Without perf_event, nobody tells the collector about mappings, and a short process is gone before it could look.
 * So the handler itself sends the mapping of each new address. Both functions may be called in a signal handler.
 */
#pragma once

#include <stdint.h>

void mappings_describe(uint64_t address, uint64_t now);

/* Something else may now be at an address that was described. */
void mappings_forget(void);
