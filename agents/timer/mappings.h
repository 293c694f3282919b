/*
 * Without perf_event, nobody tells the collector about mappings, and a short process is gone before it could look.
 * So the agent itself sends the mapping of each new address. On Linux, all this may be called in a signal handler.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sends the mapping that holds an address, unless it has been sent lately. */
void mappings_describe(uint64_t address, uint64_t now);

/* Forgets which mappings have been sent. Call it when something else may now be at one of their addresses. */
void mappings_forget(void);

/* Sends every executable mapping, while /proc can still be read. Only Linux has this. */
void mappings_describe_all(uint64_t now);

/* Each platform's file defines mappings_look_up. It calls mappings_send with a line in the form of /proc/self/maps. */
void mappings_look_up(uint64_t address, uint64_t now);
void mappings_send(const char *line, size_t size, uint64_t start, uint64_t end, uint64_t now);
