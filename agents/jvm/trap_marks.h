/*
 * Reads the marks that traps leave in a method's profile. A mark is the count of one reason, or a bytecode at which a
 * trap had code thrown away, so a mark that is new tells of a trap.
 */
#pragma once

#include "common/scratch.h"

/* Call once, after vm_structs_open. */
void trap_marks_prepare(void);

/* Appends a Method's marks, each a uint32_t. Its class must be kept alive. */
void trap_marks_add(const char *method, struct scratch *marks);

/* Returns the index of the mark's bytecode, or -1 if it is a count. */
int trap_mark_bci(uint32_t mark);

/* Returns HotSpot's name for the reason that a mark counts, or "" if it has none. */
const char *trap_mark_reason(uint32_t mark);
