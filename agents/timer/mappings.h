/*
 * Without perf_event, nobody tells the collector about mappings, and a short process is gone before it could look.
 * So the agent itself sends the mapping of each new address. On Linux, all this may be called in a signal handler.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

void mappings_describe(uint64_t address, uint64_t now);

/* Something else may now be at an address that was described. */
void mappings_forget(void);

/* Each platform's file has the first, which calls the second with a line as in /proc/self/maps. */
void mappings_look_up(uint64_t address, uint64_t now);
void mappings_send(const char *line, size_t size, uint64_t start, uint64_t end, uint64_t now);
