/* What ring.c needs of the system. Each platform has one file. On Linux, all this may be called in a signal handler. */
#pragma once

#include "formats/timer_layout.h"

#include <stdbool.h>
#include <stddef.h>

enum collector_state { COLLECTOR_LISTENS, COLLECTOR_GONE, COLLECTOR_OUT_OF_REACH };

/* The collector holds a lock on its folder for as long as it listens. */
enum collector_state ring_file_find_collector(const char *folder);

/* Returns this process's id. */
uint64_t ring_file_pid(void);

/* Creates and maps a file, whose header then has the pid and its namespace. It keeps no descriptor. */
enum timer_problem ring_file_create(const char *path, size_t size, struct timer_file **file);

void ring_file_unmap(struct timer_file *file, size_t size);

/* Makes an empty file. Returns true if it is there now. */
bool ring_file_leave_notice(const char *path);
