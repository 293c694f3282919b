/* Finds the idioms of a piece of code. Each finder is one row in idioms.c. No note is better than a wrong one. */
#pragma once

#include "analyze/idioms/insight.h"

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
