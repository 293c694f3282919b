/* Samples, and their stored form: one block for each thread and event, in delta-coded columns. */
#pragma once

#include "recording/stacks.h"

enum sample_mode { MODE_USER, MODE_KERNEL, MODE_OTHER /* A hypervisor or a guest. */ };

struct sample {
    uint64_t time, address, period;
    uint32_t pid, tid;
    uint16_t event;
    uint8_t mode;
    bool exact; /* The address is that of the instruction that caused the event. */
    /*
     * Return addresses, innermost first, the kernel's first, without `address` itself. NULL if no stack was taken.
     * In a kernel sample, the first of the user's is where the kernel was entered.
     */
    const uint64_t *callers;
    uint32_t caller_count, kernel_caller_count; /* The first includes the second. */
};

typedef VECTOR(struct sample) sample_vector;

/* One of its callers, without `outer`. */
struct caller sample_caller(const struct sample *sample, uint32_t index);

/* The sample as if it had been taken in this caller's call. */
struct sample sample_at_caller(const struct sample *sample, struct caller caller);

/*
 * Encodes samples of one thread and event. Times are rounded up to `time_unit`, which saves their noisiest bits.
 * Their stack tree, if they have one, goes behind.
 */
void samples_encode(struct buffer *out, const struct sample *samples, size_t count, uint64_t time_unit);

/* Replaces the contents of `samples`, whose `callers` stay NULL, and of `stacks` if given. False if malformed. */
bool samples_decode(struct bytes block, sample_vector *samples, struct stack_tree *stacks);
