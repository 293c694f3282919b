/*
 * The file in which the timer agent leaves its samples: a header, then a ring of slots that the agent has mapped.
 * It never waits for the collector, which notices when it has been lapped. Like the spool, this is not a stable format.
 */
#pragma once

#include <stdint.h>

/* Its value, and the agent's option on an attach, is "INTERVAL_NS,PID_NAMESPACE,FOLDER". */
#define TIMER_VARIABLE "HOTASM_TIMER"
/*
 * On macOS, this holds the timer agent's path, so that the other agents can load it where an inserted library is
 * refused.
 */
#define TIMER_LIBRARY_VARIABLE "HOTASM_TIMER_LIBRARY"
#define TIMER_SUFFIX ".timer"

enum { TIMER_VERSION = 1, TIMER_SLOT_COUNT = 4096 };

enum timer_problem {
    TIMER_SIGNAL_TAKEN = 1 << 0,   /* The program installed a handler of its own, so sampling stopped. */
    TIMER_THREADS_MISSED = 1 << 1, /* Some threads got no timer. */
    TIMER_OTHER_ARCHITECTURE = 1 << 2,
};

struct timer_header {
    uint64_t version; /* The agent writes this last. */
    uint64_t pid, pid_namespace;
    uint64_t parent_pid; /* This is set after a fork without an exec. */
    uint64_t started;    /* This is when the process forked or called exec, or 0 after an attach. */
    uint64_t problems;
    uint64_t head; /* This counts the slots that have ever been claimed. */
    uint64_t unused;
};

enum timer_slot_type { TIMER_SAMPLE = 1, TIMER_MAPPING_START, TIMER_MAPPING_MORE };

struct timer_slot {
    uint64_t sequence; /* This is the slot's number plus one. The agent writes it last. */
    uint64_t time;
    uint32_t type, tid;
    union {
        struct {
            uint64_t address, period;
            char thread_name[16];
        } sample;
        char text[40]; /* This is part of a line in the form of /proc/self/maps. The last part has the newline. */
    };
};

struct timer_file {
    struct timer_header header;
    struct timer_slot slots[TIMER_SLOT_COUNT];
};
