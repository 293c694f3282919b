/*
 * What a sampler saw of one thread at one moment. Every sampler delivers its samples in this form, and fills in as much
 * as it has. The stages between a sampler and the writer work on it, whichever sampler took it.
 */
#pragma once

#include "base/cursor.h"
#include "recording/samples.h"

/* Registers are named by their role, so that the names serve x86-64 and AArch64 alike. */
enum snapshot_register {
    SNAPSHOT_PROGRAM_COUNTER, /* This is rip or pc. */
    SNAPSHOT_STACK_POINTER,   /* This is rsp or sp. */
    SNAPSHOT_FRAME_POINTER,   /* This is rbp or x29. */
    SNAPSHOT_REGISTER_COUNT,
};

/* The callers and the stack belong to whoever filled them in, and are valid until the next snapshot. */
struct snapshot {
    struct sample sample; /* Only this part is recorded. */
    /* These are the registers of user code. For a sample in the kernel, they are from when the thread entered it. */
    uint64_t registers[SNAPSHOT_REGISTER_COUNT];
    uint64_t known_registers; /* Bit n is set if register n has a value. */
    struct bytes stack;       /* This is a copy of the user stack from the stack pointer up. It may be empty. */
};

static inline void snapshot_set_register(struct snapshot *snapshot, enum snapshot_register which, uint64_t value)
{
    snapshot->registers[which] = value;
    snapshot->known_registers |= UINT64_C(1) << which;
}

static inline bool snapshot_knows(const struct snapshot *snapshot, enum snapshot_register which)
{
    return snapshot->known_registers >> which & 1;
}

/* Returns a snapshot that knows only what the sample tells: the program counter, if the thread was in user code. */
static inline struct snapshot snapshot_of_sample(struct sample sample)
{
    struct snapshot snapshot = {.sample = sample};
    if (sample.mode == MODE_USER)
        snapshot_set_register(&snapshot, SNAPSHOT_PROGRAM_COUNTER, sample.address);
    return snapshot;
}

/* Reads the 64-bit word at an address on the stack. Returns false if the copy does not hold all of it. */
static inline bool snapshot_read_stack(const struct snapshot *snapshot, uint64_t address, uint64_t *word)
{
    struct cursor cursor = cursor_over(snapshot->stack);
    cursor_take(&cursor, address - snapshot->registers[SNAPSHOT_STACK_POINTER]);
    *word = cursor_u64(&cursor);
    return !cursor.failed;
}
