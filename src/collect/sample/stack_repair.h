/*
 * The kernel follows frame pointers, and so skips the caller of a function that has set up none: a leaf such as memcpy,
 * a stub, a prologue. This finds those callers in a copy of the top of the stack. The copy is not kept. x86-64 only.
 */
#pragma once

#include "base/map.h"
#include "formats/snapshot.h"

/* All zeros but for `read_memory` is a new one. */
struct stack_repair {
    bool (*read_memory)(uint32_t pid, uint64_t address, void *bytes, size_t size);
    struct map pages;
    VECTOR(uint64_t) callers;
    uint64_t samples, unreadable; /* The second counts those whose process was gone before its code could be read. */
};

/*
 * Replaces the snapshot's callers with a list that is valid until the next call. A snapshot that lacks callers or one
 * of its three registers stays as it is.
 */
void stack_repair_apply(struct stack_repair *repair, struct snapshot *snapshot);

void stack_repair_free(struct stack_repair *repair);
