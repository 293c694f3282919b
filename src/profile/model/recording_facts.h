/* What a recording says about its run and about its own state, whichever samples are selected. */
#pragma once

#include "base/vector.h"
#include "recording/record.h"

#include <stdint.h>

typedef VECTOR(const char *) name_vector;

enum sampling_method {
    SAMPLED_OTHERWISE,
    SAMPLED_BY_PERF,
    SAMPLED_BY_TIMER,
    SAMPLED_BY_DTRACE,
    SAMPLED_BY_IMPORTED_TOOL
};

/* How the stacks of waits were taken. A look reads a thread's stack from outside while that is blocked. */
enum wait_stacks { WAIT_STACKS_NOT_TAKEN, WAIT_STACKS_BY_LOOKS, WAIT_STACKS_AT_SWITCHES };

enum look_ahead_use { LOOK_AHEAD_OFF, LOOK_AHEAD_ON, LOOK_AHEAD_LACKED_REGISTERS };

/* These are the data caches that one core sees, in bytes. A size that is not known is 0. */
struct cache_sizes {
    uint64_t line, levels[3];
};

/* The strings are interned, and NULL where the recording has none. */
struct run_properties {
    const char *command, *architecture, *system, *processor, *sampler;
    enum sampling_method method; /* It is the kind that `sampler` names. */
    const char *sampler_reason;  /* This says why the usual sampler could not be used. */
    const char *folder;          /* This is the folder that hotasm ran in. */
    uint64_t date;               /* It counts seconds since 1970, and is 0 if not known. */
    /* It is x86's vendor, family and model, as "AuthenticAMD-25-17", or AArch64's implementer and part: "0x41-0xd0c".
     */
    const char *processor_id;
    struct cache_sizes caches;
    enum wait_stacks wait_stacks;
    enum look_ahead_use look_ahead;
    bool used_debuginfod;
};

/* How the run of one recording ended. */
struct run_ending {
    enum ending_kind kind;
    uint64_t status;          /* This is the exit status for ENDING_EXIT, and the signal's number for ENDING_SIGNAL. */
    bool was_interrupted;     /* hotasm was asked to end, as by Ctrl-C, whatever the program made of that. */
    bool left_work_running;   /* Its processes were still busy after it had exited. */
    uint64_t delay, duration; /* These are the values of --delay and --duration, or 0. */
};

/* Counts what could not be read. */
struct damage {
    uint64_t truncated_recordings, frames, records;
};
