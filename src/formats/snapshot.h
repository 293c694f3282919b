/*
 * What a sampler saw of one thread at one moment. Every sampler delivers its samples in this form, and fills in as much
 * as it has. The stages between a sampler and the writer work on it, whichever sampler took it.
 */
#pragma once

#include "isa/call_convention.h"
#include "recording/samples.h"

/* What only look-ahead needs of a thread. All zeros is nothing. */
struct extra_registers {
    uint64_t flags, thread_pointer;
    const uint8_t *vectors; /* These are the low `vector_size` bytes of each of the first `vector_count` registers. */
    size_t vector_count, vector_size;
    bool has_flags;
    bool has_other_rounding; /* Floating point is known not to round to the nearest. */
};

/* The callers and the stack belong to whoever filled them in, and are valid until the next snapshot. */
struct snapshot {
    struct sample sample; /* Only this part is recorded. */
    /* These are the registers of user code. For a sample in the kernel, they are from when the thread entered it. */
    struct thread_registers registers;
    struct bytes stack;   /* This is a copy of the user stack from the stack pointer up. It may be empty. */
    size_t red_zone_size; /* This many bytes from below the stack pointer lie before that copy. */
    struct extra_registers extras;
    bool is_after_sample; /* The registers, the stack and the callers are from a little after the sample's address. */
    bool is_held;         /* The thread is blocked, so its memory stays as it is while the snapshot is used. */
};

/* Returns a snapshot that knows only what the sample tells: the program counter, if the thread was in user code. */
static inline struct snapshot snapshot_of_sample(struct sample sample)
{
    struct snapshot snapshot = {.sample = sample};
    if (sample.mode == MODE_USER)
        registers_set(&snapshot.registers, PROGRAM_COUNTER, sample.address);
    return snapshot;
}
