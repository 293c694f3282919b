/* The agent's end of the file of samples. All but ring_configure may be called in a signal handler. */
#pragma once

#include "formats/timer_layout.h"
#include "timer/ring_file.h"

#include <stdbool.h>
#include <stddef.h>

/*
 * Takes TIMER_VARIABLE's value, and gives its interval, or 0 if it is not well-formed. No file is made yet. `started`
 * is the time now, or 0 for an attach.
 */
uint64_t ring_configure(const char *settings, const char *program_name, uint64_t started);

/* Returns the inode number of that namespace, or 0. */
uint64_t ring_collector_mount_namespace(void);

/* Starts afresh in the child of a fork, which must not write samples to its parent's file. */
void ring_restart_in_child(uint64_t parent_pid, uint64_t now);

/* Unmaps the file. Call it only when no handler can be running. */
void ring_close(void);

/* Makes the file on the first call. Returns false if the file is not there yet, or never will be. */
bool ring_is_ready(uint64_t now);

/* Returns false once the collector has gone, or if the file could not be made. It checks at most twice a second. */
bool ring_is_wanted(uint64_t now);

enum collector_state ring_find_collector(void);

/* Reserves a few slots with consecutive numbers, and returns the first number. ring_write then fills in each. */
uint64_t ring_claim(size_t count);
void ring_write(uint64_t number, const struct timer_slot *slot);

bool ring_wants_whole_stacks(void);

/* Reserves room in the ring of stacks, and gives the head after it. Returns NULL if the ring is too small. */
uint8_t *ring_claim_stack(size_t size, uint64_t *end);

/* Returns the thread copy, to fill in and then pass to ring_finish_thread_copy, or NULL if none is wanted now. */
struct timer_thread_copy *ring_begin_thread_copy(uint64_t now);
void ring_finish_thread_copy(struct timer_thread_copy *copy, const struct timer_slot *sample);

/* Tells the collector of a problem in this program, or in the one named, for which it writes a diagnostic. */
void ring_report_problem(enum timer_problem problem);
void ring_report_problem_of(enum timer_problem problem, const char *program_name);
