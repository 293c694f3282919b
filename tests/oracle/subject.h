/* A program of our own that the oracle steps on a real processor, or under qemu. Any failure ends the oracle. */
#pragma once

#include "lookahead/walk/walker.h"

#include <sched.h>
#include <stdio.h>

struct thread_state {
    struct thread_registers registers;
    uint64_t flags, thread_pointer; /* The thread pointer is 0 if it cannot be had. */
    uint64_t masks[8];
    uint8_t vectors[32][VECTOR_SIZE];
};

struct subject {
    const struct call_convention *convention;
    size_t vector_count, vector_size;
    bool has_masks;
    uint64_t clock_start, clock_end; /* The kernel's code for the clock lies here. */
    /* Vectors and masks are slow to read, and are left alone without `with_vectors`. */
    void (*get)(struct subject *subject, struct thread_state *state, bool with_vectors);
    void (*set)(struct subject *subject, const struct thread_state *state, bool with_vectors);
    bool (*read)(void *subject, uint64_t address, void *bytes, size_t size);
    void (*write)(struct subject *subject, uint64_t address, const void *bytes, size_t size);
    /* Runs one instruction, or one turn of one that repeats. Returns false if a signal came instead. */
    bool (*step)(struct subject *subject);
    /* Lets all threads run for a while, stops them, and picks one that is busy. Returns false at the program's end. */
    bool (*run)(struct subject *subject, unsigned microseconds);
    void (*resume)(struct subject *subject); /* This is NULL under qemu. */
    void (*end)(struct subject *subject);
};

/* Each of these stops the program before its first instruction. */
struct subject *subject_start_traced(char **command);
struct subject *subject_start_emulated(char **command);

/* A step takes several times as long if it has to wake another core. */
static inline void subject_share_core(pid_t tid)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(tid, sizeof one, &one);
}

#define INSIST(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);                              \
            exit(2);                                                                                                   \
        }                                                                                                              \
    } while (0)
