/* The agent's end of the file of samples. All but ring_configure may be called in a signal handler. */
#pragma once

#include "formats/timer_layout.h"

#include <stdbool.h>
#include <stddef.h>

/* `started` is 0 on an attach. No file is made until there is something to write. */
bool ring_configure(const char *folder, uint64_t collector_namespace, uint64_t started);

/* In the child of a fork, which must not write to its parent's file. */
void ring_restart_in_child(void);

/* Only when no handler can be running. */
void ring_close(void);

/* False if the file is not there yet, or never will be. */
bool ring_is_ready(void);

/* False once the collector has gone, or the file could not be made. It looks at most twice a second. */
bool ring_is_wanted(uint64_t now);

/* Writes slots with consecutive numbers. `count` is small. */
uint64_t ring_claim(size_t count);
void ring_write(uint64_t number, const struct timer_slot *slot);

void ring_note_trouble(enum timer_trouble trouble);
