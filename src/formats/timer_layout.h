/*
 * The file in which the timer agent leaves its samples: a header, a ring of slots, one copy of a thread and a ring of
 * copies of stacks. It never waits for the collector, which notices when it has been lapped. Like the spool, this is
 * not a stable format.
 */
#pragma once

#include <stdint.h>

/* Its value, and the agent's option on an attach, is "INTERVAL_NS,STACKS_SIZE,MOUNT_NAMESPACE,FOLDER". */
#define TIMER_VARIABLE "HOTASM_TIMER"
/*
 * On macOS, this holds the timer agent's path, so that the other agents can load it where an inserted library is
 * refused.
 */
#define TIMER_LIBRARY_VARIABLE "HOTASM_TIMER_LIBRARY"
#define TIMER_SUFFIX ".timer"
/*
 * A notice is an empty file, which takes neither space nor a descriptor to make. Its name is a problem as eight hex
 * digits, a program's name, and this suffix.
 */
#define TIMER_NOTICE_SUFFIX ".notice"
#define TIMER_DISMISSED UINT64_MAX

enum {
    TIMER_VERSION = 1,
    TIMER_SLOT_COUNT = 4096,
    TIMER_FORK_LIMIT = 8,
    TIMER_NOTICE_DIGITS = 8,
    TIMER_NAME_LIMIT = 64
};

/* A ring of stacks of more than the usual size asks for whole stacks. Else the top is enough, to name a Java method. */
enum { TIMER_USUAL_STACKS_SIZE = 64 << 10, TIMER_TOP_SIZE = 512, TIMER_COPY_LIMIT = 256 << 10 };
enum { TIMER_REGISTER_LIMIT = 33 };

/* Why a program, or part of one, has no samples. */
enum timer_problem {
    TIMER_NO_PROBLEM = 0,
    /* An agent finds these in its own process. */
    TIMER_SIGNAL_TAKEN = 1 << 0,
    TIMER_SIGNAL_LIMIT = 1 << 1,
    TIMER_TRANSLATED = 1 << 2,
    TIMER_SIGNAL_STACK = 1 << 3,
    TIMER_SECCOMP = 1 << 4,
    TIMER_TRACED = 1 << 5,
    TIMER_NO_SPACE = 1 << 6,
    TIMER_FILE_SIZE_LIMIT = 1 << 7,
    TIMER_NO_MEMORY = 1 << 8,
    TIMER_NO_DESCRIPTOR = 1 << 9,
    TIMER_TOO_MANY_THREADS = 1 << 10,
    TIMER_REFUSED = 1 << 11,
    TIMER_OUT_OF_REACH = 1 << 12,
    /* These are found in a program that is about to be started. */
    TIMER_STATIC = 1 << 13,
    TIMER_OTHER_MACHINE = 1 << 14,
    TIMER_OTHER_LIBRARY = 1 << 15,
    TIMER_PRIVILEGED = 1 << 16,
    TIMER_UNREADABLE = 1 << 17,
    TIMER_OTHER_FORMAT = 1 << 18,
    TIMER_RELATIVE_PATH = 1 << 19,
    TIMER_VARIABLE_REMOVED = 1 << 20,
    TIMER_OTHER_HOTASM = 1 << 21,
    TIMER_INHERITED_SECCOMP = 1 << 22,
};

struct timer_fork {
    uint64_t parent_pid, time;
};

struct timer_header {
    uint64_t version; /* The agent writes this last. */
    uint64_t pid, pid_namespace;
    uint64_t started;   /* This is when the process forked or called exec, or 0 after an attach. */
    uint64_t problems;  /* These are the problems for which no notice could be left. */
    uint64_t head;      /* This counts the slots that have ever been claimed. */
    uint64_t collected; /* The collector writes this: the slots that it has read, or TIMER_DISMISSED. */
    /* The collector writes this too. From this time on, unless it is 0, each sample renews the file's thread copy. */
    uint64_t copy_wanted_at;
    uint64_t stacks_size;
    uint64_t stacks_head; /* This counts the bytes that have ever been claimed in the ring of stacks. */
    /* These are the forks since the last exec, latest first, and then zeros. A process between may have no file. */
    struct timer_fork forks[TIMER_FORK_LIMIT];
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
            uint64_t stack_end; /* The ring of stacks had this head after the sample's copy, or it is 0. */
        } sample;
        char text[40]; /* This is part of a line in the form of /proc/self/maps. The last part has the newline. */
    };
};

/* This follows each copy of a stack. The two together never wrap around the end of their ring. */
struct timer_stack {
    uint64_t registers[TIMER_REGISTER_LIMIT]; /* They are in the order of a signal's context. */
    uint64_t room, size;                      /* The copy begins this far before, and has this many bytes. */
};

enum { TIMER_VECTOR_LIMIT = 32, TIMER_VECTOR_SIZE_LIMIT = 64, TIMER_RED_ZONE = 128, TIMER_THREAD_STACK = 16 << 10 };

/* All that look-ahead needs of one recent sample. */
struct timer_thread_copy {
    uint64_t sequence; /* This is odd while the agent writes the rest. */
    uint64_t time, tid;
    uint64_t registers[TIMER_REGISTER_LIMIT]; /* They are in the order of a signal's context on Linux. */
    uint64_t flags, thread_pointer, has_other_rounding;
    uint64_t vector_count, vector_size;
    uint64_t red_zone_size, stack_size; /* The red zone ends at stack[TIMER_RED_ZONE], where the stack begins. */
    uint8_t vectors[TIMER_VECTOR_LIMIT * TIMER_VECTOR_SIZE_LIMIT];
    uint8_t stack[TIMER_RED_ZONE + TIMER_THREAD_STACK];
};

struct timer_file {
    struct timer_header header;
    struct timer_slot slots[TIMER_SLOT_COUNT];
    struct timer_thread_copy thread_copy;
    uint8_t stacks[];
};
