/*
 * Code whose description does not say when it was there, as in a perf map. Only the whole list shows which pieces
 * shared an address, so they wait here until it is complete.
 */
#pragma once

#include "base/arena.h"
#include "base/range_map.h"
#include "base/vector.h"
#include "formats/code_load.h"

/* A zeroed struct is an empty list. */
struct untimed_code {
    VECTOR(struct code_load *) loads; /* They are in the order in which they were added. */
    size_t timed;                     /* untimed_code_seen has given times to this many of them. */
    struct range_map owners;
    struct arena arena;
};

/* Copies a load. It and those of other names that it overlaps get CODE_UNTIMED. */
void untimed_code_add(struct untimed_code *list, const struct code_load *load);

/*
 * Says that the loads added since the last call appeared between two times, and spreads them over that span. A writer
 * may buffer, so each also claims the earlier samples that nothing else does.
 */
void untimed_code_seen(struct untimed_code *list, uint64_t from, uint64_t until);

/* Returns true if no later load overlaps this one, so that its code may still be in the process. */
bool untimed_code_is_intact(const struct untimed_code *list, const struct code_load *load);

void untimed_code_set_bytes(struct untimed_code *list, struct code_load *load, struct bytes bytes);

void untimed_code_free(struct untimed_code *list);
