/* Samples, and their stored form: one block for each thread and event, in tagged columns. */
#pragma once

#include "recording/stacks.h"

enum sample_mode { MODE_USER, MODE_KERNEL, MODE_OTHER /* This is a hypervisor or a guest. */ };

/* To store another field, add it here and give it a row in the table of columns in samples.c. */
struct sample {
    uint64_t time, address, period;
    uint64_t bytecode; /* A sample in an interpreter has the address of the bytecode that it ran, if that is known. */
    /*
     * These are return addresses, innermost first and so the kernel's first, without `address` itself. The pointer is
     * NULL if no stack was taken. In a kernel sample, the first user address is where the kernel was entered.
     */
    const uint64_t *callers;
    uint32_t caller_count, kernel_caller_count; /* The first count includes the second. */
    uint32_t pid, tid;
    uint16_t event;
    uint8_t mode;
    bool exact;         /* The address is that of the instruction that caused the event. */
    uint8_t stack_end;  /* This is an enum stack_end. */
    bool is_on_monitor; /* This is set in a wait for a Java monitor. */
};

typedef VECTOR(struct sample) sample_vector;

/* Returns one of the sample's callers, with an `outer` of 0. */
struct caller sample_caller(const struct sample *sample, uint32_t index);

/* Returns the sample as if it had been taken in this caller's call. */
struct sample sample_at_caller(const struct sample *sample, struct caller caller);

/*
 * Appends a block of one or more samples, all of one thread and event. Times are rounded up to `time_unit`, which saves
 * their noisiest bits. `stacks` holds their call stacks, and is NULL or empty if they have none.
 */
void samples_encode(struct buffer *out, const struct sample *samples, size_t count, uint64_t time_unit,
                    const struct stack_tree *stacks);

/*
 * Decodes a block of any format version. It replaces the contents of `samples`, whose `callers` stay NULL, and those of
 * `stacks` unless that is NULL. A field whose column is absent is 0. A malformed block gives false and no samples.
 */
bool samples_decode(struct bytes block, sample_vector *samples, struct stack_tree *stacks);
