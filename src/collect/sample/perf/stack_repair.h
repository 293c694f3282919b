/*
 * The kernel follows frame pointers, and so skips the caller of a function that has set up none: a leaf such as memcpy,
 * a stub, a prologue. This finds those callers in a copy of the top of the stack. The copy is not kept. x86-64 only.
 */
#pragma once

#include "base/map.h"
#include "formats/perf_record.h"

/* A thread in user code, when it was sampled or when it entered the kernel. */
struct user_state {
    uint64_t address, stack_pointer, frame_pointer;
    struct bytes stack; /* From the stack pointer up. */
};

/* All zeros but for `read_memory` is a new one. */
struct stack_repair {
    bool (*read_memory)(uint32_t pid, uint64_t address, void *bytes, size_t size);
    struct map pages;
    address_vector callers;
    uint64_t samples, unreadable; /* The second counts those whose process was gone before its code could be read. */
};

/* The sample's callers are then valid until the next call. */
void stack_repair_sample(struct stack_repair *repair, struct sample *sample, const struct user_state *state);

void stack_repair_free(struct stack_repair *repair);
