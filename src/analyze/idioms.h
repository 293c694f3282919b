/* Finds the idioms of a piece of code. Each finder is one row in idioms.c. No note is better than a wrong one. */
#pragma once

#include "analyze/insight.h"

void idioms_find(struct insight *insight);

/* The rest is shared by the idioms' own files. */

void find_targets(struct insight *insight);
void find_comments(struct insight *insight);
void find_costly_instructions(struct insight *insight);
void find_symbols(struct insight *insight);
void find_frames(struct insight *insight);
void find_spills(struct insight *insight);

void find_slow_paths(struct insight *insight);
void find_method_entry(struct insight *insight);
void find_polls(struct insight *insight);
void find_gc_barriers(struct insight *insight);
void find_allocations(struct insight *insight);
void find_monitors(struct insight *insight);
void find_type_checks(struct insight *insight);
void find_heap_accesses(struct insight *insight);

/* An instruction that has one of these is the JVM's own, whatever else it looks like. */
#define JVM_MACHINERY                                                                                                  \
    (NOTE_BIT(NOTE_GC_BARRIER) | NOTE_BIT(NOTE_ALLOCATION) | NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_SAFEPOINT_POLL) |  \
     NOTE_BIT(NOTE_ENTRY_BARRIER) | NOTE_BIT(NOTE_STACK_BANG) | NOTE_BIT(NOTE_INLINE_CACHE))
