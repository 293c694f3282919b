/* Reads a running process's memory without bringing in any page that the process has not touched itself. */
#pragma once

#include "base/map.h"

#include <stdbool.h>

/* Set `pid`, and leave the rest as zeros. */
struct live_memory {
    uint32_t pid;
    struct map resident; /* For each group of pages, this has a bit for those that have been seen in memory. */
    int page_table;      /* This is a descriptor plus 1, 0 if none is open, or -1 if none can be had. */
};

/* The bytes must lie in one page. */
bool live_memory_read(struct live_memory *memory, uint64_t address, void *bytes, size_t size);

/*
 * Returns the address of a thread's own storage, or 0 if that cannot be found from outside. `earlier` is the last
 * answer for that thread, or 0, and saves the search while it holds.
 */
uint64_t live_memory_thread_pointer(struct live_memory *memory, uint32_t tid, uint64_t earlier);

/* Closes what the last reads opened. More reads may follow. */
void live_memory_rest(struct live_memory *memory);
