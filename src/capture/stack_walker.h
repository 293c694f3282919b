/* The stage before capture that gives a sample its callers, and the bytecode that it was interpreting. */
#pragma once

#include "capture/capture.h"
#include "unwind/outer_frames.h"

/* Set the first three fields, and leave the rest as zeros. */
struct stack_walker {
    struct capture *capture;
    const struct call_convention *convention;
    /*
     * Gives capture what the process has said of its generated code up to a time, and returns true if there was any.
     * It may be NULL.
     */
    struct code_describer {
        bool (*describe)(void *context, uint32_t pid, uint64_t until);
        void *context;
    } describer;
    bool is_told_of_mappings; /* The sampler tells of all mappings, in order of time. */
    struct unwound_stack stack;
    VECTOR(uint64_t) callers;
    struct map outer_frames_by_thread;
    uint64_t needed_haste_at;    /* After the sample of this time, its thread's next should be walked at once. */
    uint64_t newest_jvm_read_at; /* This is when the newest JVM had its first sample in its interpreter. */
    uint64_t read_method_at;     /* This is the time of the last sample in an interpreter. */
};

/* Sets the sample's callers, which are valid until the next call, its bytecode, and why its stack ended. */
void stack_walker_walk(struct stack_walker *walker, struct snapshot *snapshot);

/* Tells whether the last walk was of a thread that is entering a Java monitor. */
bool stack_walker_found_monitor(const struct stack_walker *walker, uint32_t pid);

/* Sets only the sample's bytecode. */
void stack_walker_find_bytecode(struct stack_walker *walker, struct snapshot *snapshot);

/* Forgets a thread that has ended. */
void stack_walker_forget(struct stack_walker *walker, uint32_t tid);

void stack_walker_free(struct stack_walker *walker);
