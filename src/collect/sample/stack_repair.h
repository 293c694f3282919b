/*
 * The kernel follows frame pointers, and so skips the caller of a function that has set up none, such as memcpy, a stub
 * or a prologue. This stage finds those callers in a snapshot's copy of the stack. It reads only x86-64 code.
 */
#pragma once

#include "base/map.h"
#include "formats/snapshot.h"

/* Set `read_memory`, and leave the rest as zeros. */
struct stack_repair {
    bool (*read_memory)(uint32_t pid, uint64_t address, void *bytes, size_t size);
    struct map pages;
    VECTOR(uint64_t) callers;
    /* `unreadable` counts the samples whose process was gone before its code could be read. */
    uint64_t samples, unreadable;
};

/* Tells whether this machine runs the code that the stage can read. Nothing else may be given to it. */
bool stack_repair_suits_host(void);

/*
 * Replaces the snapshot's callers with a list that is valid until the next call. A snapshot that lacks callers or one
 * of its three registers stays as it is.
 */
void stack_repair_apply(struct stack_repair *repair, struct snapshot *snapshot);

void stack_repair_free(struct stack_repair *repair);
