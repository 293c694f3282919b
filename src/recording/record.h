/*
 * The records of a recording, as docs/recording-format.md specifies them. Numbers and field order are part of the
 * format: add at the end only. Strings are never NULL once decoded; "" means absent.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "recording/code_producer.h"
#include "recording/deoptimisation_layout.h"
#include "recording/name_layout.h"

/* These limits, each far above anything real, keep a hostile file from using up memory. */
enum {
    FRAME_SIZE_LIMIT = 64 << 20,
    /* A frame may unpack to this many times its size in the file. The writer pads to keep within it. */
    EXPANSION_LIMIT = 100,
    CODE_SIZE_LIMIT = 16 << 20,
    INLINE_DEPTH_LIMIT = 1024,
    STACK_DEPTH_LIMIT = 8192,
    EVENT_LIMIT = 64,
};

enum record_type {
    RECORD_PROPERTY = 1,
    RECORD_EVENT,
    RECORD_SAMPLES,
    RECORD_FORK,
    RECORD_EXEC,
    RECORD_THREAD_NAME,
    RECORD_MODULE,
    RECORD_MAPPING,
    RECORD_CODE,
    RECORD_CODE_BYTES,
    RECORD_CODE_LINES,
    RECORD_UNLOAD,
    RECORD_LOSS,
    RECORD_CPU_TIME,
    RECORD_DIAGNOSTIC,
    RECORD_START,
    RECORD_END,
    RECORD_MARK,
    RECORD_ACTIVITY,
    RECORD_CODE_REMARKS,
    RECORD_RUNTIME_FACT,
    RECORD_CLASS_LAYOUT,
    RECORD_UNREACHED_TIME,
    RECORD_THREAD_TIMES,
    RECORD_WAITS,
    RECORD_MONITOR,
    RECORD_WALK,
    RECORD_PROGRESS,
    RECORD_NAME,
    RECORD_DEOPTIMISATION,
    RECORD_CODE_CALLS,
    RECORD_REFUSAL,
    RECORD_COUNTER,
    RECORD_TYPE_COUNT,
};

struct property_record {
    const char *key, *value;
};

enum event_flag {
    EVENT_IS_TIME = 1 << 0, /* Its periods are nanoseconds. */
    EVENT_NO_SKID = 1 << 1,
    EVENT_NO_KERNEL = 1 << 2,
    EVENT_KERNEL_REFUSED = 1 << 3, /* The system, and not the user, is the reason for EVENT_NO_KERNEL. */
    EVENT_NO_USER = 1 << 4,
    EVENT_IS_HARDWARE = 1 << 5,   /* Earlier releases set neither this nor `precise_level`. */
    EVENT_AT_DISPATCH = 1 << 6,   /* Instructions are picked as they enter the processor, as by AMD's IBS. */
    EVENT_ON_SOME_CORES = 1 << 7, /* Some kind of core in the machine did not count it. */
};

struct event_record {
    uint64_t id;
    const char *name;
    uint64_t flags, frequency;
    const char *pmu;        /* This is set on hybrid CPUs, where one name has an event for each kind of core. */
    uint64_t precise_level; /* This is perf's precise_ip, as far as the PMU honours it. */
    const char *driver;     /* This is the kernel's name for the PMU that took the samples of a hardware event. */
};

/* What an event's counters did between two times, on all CPUs and kinds of core together. */
struct counter_record {
    uint64_t from, until, event, count;
    uint64_t enabled, running; /* The program used this much CPU time, and the event had a counter for that much. */
};

/* A new thread, which is a new process if `pid` differs from `parent_pid`. */
struct fork_record {
    uint64_t time, pid, tid, parent_pid, parent_tid;
};

struct exec_record {
    uint64_t time, pid;
};

struct thread_name_record {
    uint64_t time, pid, tid;
    const char *name;
    uint64_t from_runtime; /* A runtime's name is kept beside the system's name, which is cut to 15 bytes. */
};

/* A file of native code. The kernel is one too, in which a file offset is an address. */
enum { MODULE_NONE = 0, MODULE_KERNEL = 1, MODULE_FIRST_FILE = 2 };

struct module_record {
    uint64_t id;
    const char *path;
    struct bytes build_id;
    const char *problem; /* This says why its code cannot be read. */
};

struct mapping_record {
    uint64_t time, pid, address, size, file_offset, module;
    const char *path;
};

enum code_flag {
    CODE_OSR = 1 << 0,
    CODE_NATIVE_WRAPPER = 1 << 1,
    CODE_HAS_TIER = 1 << 2,
    CODE_COARSE_LINES = 1 << 3,
    CODE_UNTIMED = 1 << 4,   /* Its description does not say when it was there, and other code shared the address. */
    CODE_FROM_GO = 1 << 5,   /* Go's toolchain built its file. */
    CODE_BYTECODES = 1 << 6, /* It is an interpreted method, in which an offset is a bytecode's index. */
};

/*
 * This is either a native function, located by module and file offset, or generated code, located by process, address
 * and time.
 */
struct code_record {
    uint64_t id;
    const char *name, *signature;
    const char *producer_name; /* See recording/code_producer.h. An import may name a library here. */
    uint64_t address, size;
    uint64_t module, file_offset;
    uint64_t pid, time;
    uint64_t lateness; /* The code may already have been running this long before `time`. */
    uint64_t flags, tier, compile_id, osr_bci;
    uint64_t entry_offset, stub_offset;
    uint64_t bytecode_size; /* This is that of a compiled Java method, or 0. */
};

/* A later record for the same code replaces an earlier one. */
struct code_bytes_record {
    uint64_t code;
    struct bytes bytes;
    struct bytes references; /* See recording/references.h. */
    const char *missing;     /* This says why there are no bytes. */
};

struct code_lines_record {
    uint64_t code;
    struct bytes table;  /* See recording/line_table.h. */
    const char *missing; /* This says why there are no lines, or only some, and what to do about it. */
};

struct unload_record {
    uint64_t code, time;
};

enum loss_kind { LOSS_SAMPLES, LOSS_THROTTLED };

struct loss_record {
    uint64_t time, event, kind, count;
    /* Sampling was throttled for this long, or the samples were lost within this long before `time`. 0 is unknown. */
    uint64_t duration;
    /* This is 1 if the buffer is known to have had room, so the kernel had no time for these samples. */
    uint64_t not_taken;
};

/* Returns the `duration` of samples that were lost between two times, or at one. */
static inline uint64_t loss_duration(uint64_t from, uint64_t until)
{
    return until > from ? until - from : 1;
}

/* What the program used while it was recorded, measured apart from the samples. */
struct cpu_time_record {
    uint64_t total;        /* This is 0 if it is not known. */
    uint64_t user, kernel; /* These are the scheduler's coarser split. Both are 0 if it is not known. */
};

enum unreached_cause {
    UNREACHED_PRIVILEGED, /* The kernel took the perf events away, as from a setuid program. */
    UNREACHED_PROCESS,    /* Another sampler took next to no samples in these processes. */
    UNREACHED_THREADS,    /* It took too few. */
    UNREACHED_ENDINGS,    /* The kernel goes on ending a task after it has closed the task's perf events. */
    UNREACHED_CAUSE_COUNT,
};

/* A part of the CPU time that the sampler could not see, for a known cause. */
struct unreached_time_record {
    uint64_t cause, time;
    uint64_t from, until; /* It was used between these times. Both are 0 if they are not known. */
    const char *programs; /* These are the chief names, quoted and joined for a message. */
};

struct diagnostic_record {
    const char *code, *message;
};

struct start_record {
    uint64_t time;
    uint64_t delay;    /* No samples were kept for this long. */
    uint64_t duration; /* The recording was to end this long after the delay. It is 0 if there was no such limit. */
};

enum ending_kind {
    ENDING_UNKNOWN,      /* The recording is truncated, imported, or from an earlier release. */
    ENDING_EXIT,         /* The program that hotasm started exited. */
    ENDING_SIGNAL,       /* A signal ended the program that hotasm started. */
    ENDING_DURATION,     /* The time of --duration had passed, and the program ran on. */
    ENDING_DETACH,       /* The user interrupted an attach, and the process ran on. */
    ENDING_PROCESS_GONE, /* An attached process ended. Only its parent can tell how. */
    ENDING_KIND_COUNT,
};

struct end_record {
    uint64_t time;
    uint64_t kind;
    uint64_t status; /* This is the exit status for ENDING_EXIT, and the signal's number for ENDING_SIGNAL. */
    /* This is 1 if hotasm was asked to end, as by Ctrl-C. A program may answer that by exiting with any status. */
    uint64_t was_interrupted;
    uint64_t left_work_running; /* This is 1 if processes of the program were still busy after it had exited. */
};

struct mark_record {
    uint64_t time;
    const char *name;
    uint64_t is_end, operations;
};

enum activity_kind { ACTIVITY_GC_PAUSE, ACTIVITY_COMPILATION, ACTIVITY_KIND_COUNT };

/* A span of a runtime's own work. A compilation whose start is not known has a duration of 0. */
struct activity_record {
    uint64_t kind, pid, end, duration;
};

struct code_remarks_record {
    uint64_t code;
    struct bytes remarks; /* See recording/remarks.h. */
};

/* A flag, offset or constant of the runtime in a process, which helps to read the code that it generates. */
struct runtime_fact_record {
    uint64_t pid;
    const char *name;
    uint64_t value;
    const char *text;
};

struct class_layout_record {
    uint64_t pid;
    const char *name, *super;
    struct bytes fields, static_fields; /* Each field is an offset, a name and a descriptor. */
};

/* How one thread spent some of its time. */
struct thread_times_record {
    uint64_t pid, tid;
    struct bytes slices; /* See recording/time_slices.h. */
    uint64_t is_coarse;  /* They are from the scheduler's totals, which are read a few times a second. */
};

/* From this time on, a thread that waits for a Java monitor waits for one of this class. */
struct monitor_record {
    uint64_t time, pid, tid;
    const char *class_name;
};

/* One walk of the look-ahead, which began at a snapshot of this time. */
struct walk_record {
    uint64_t time, pid, tid;
    uint64_t stop; /* This is an enum walk_stop. */
    uint64_t instructions, guesses;
    uint64_t skipped;          /* This many snapshots of the same code before it were not walked from. */
    uint64_t has_whole_steps;  /* Its runs and branches are from one step of a counter to a later one. */
    struct bytes observations; /* See recording/observations.h. */
};

/* Between two times, a thread stepped the counter of the instruction at an address. */
struct progress_record {
    uint64_t from, duration, pid, tid, address, steps;
    uint64_t counted, lost; /* The steps took the first of these times. In the second, the counter was out of sight. */
};

/* A method or a class that walks refer to. */
struct name_record {
    uint64_t id, pid;
    const char *text;
};

enum deoptimisation_flag {
    DEOPTIMISATION_DISCARDS = 1 << 0,  /* The code was thrown away. Otherwise a thread only left it, by a trap. */
    DEOPTIMISATION_IS_LOGGED = 1 << 1, /* Otherwise the cause is inferred, and the time is the next compilation's. */
};

/* One compilation gave way to the interpreter, `count` times for one cause from `time` on. */
struct deoptimisation_record {
    uint64_t time, pid, count, flags;
    const char *method, *signature, *file;
    uint64_t line; /* This line of the method leads to the trap. It is 0 if that is not known. */
    uint64_t compile_id, tier;
    uint64_t entry; /* This is 0, or 1 more than the bytecode index at which an OSR compilation starts. */
    uint64_t cause;
    const char *reason; /* This is HotSpot's name for a trap, or the class that was loaded. */
    const char *site_method, *site_file;
    uint64_t site_line, site_bytecode; /* The latter is 1 more than the trap's index. Each is 0 if not known. */
    uint64_t compile_time;             /* The code that was thrown away took about this long to compile. It may be 0. */
};

struct code_calls_record {
    uint64_t code;
    struct bytes calls; /* See recording/kept_calls.h. */
};

/* A compiler gave up on a method, or on one of its loops. */
struct refusal_record {
    uint64_t pid;
    const char *method, *signature;
    uint64_t tier; /* This is 0 if it goes for all tiers, or is not known. */
    uint64_t is_osr;
    const char *reason;
};

struct record {
    enum record_type type;
    union {
        struct property_record property;
        struct event_record event;
        struct bytes samples; /* See recording/samples.h. Waits are stored in the same way. */
        struct fork_record fork;
        struct exec_record exec;
        struct thread_name_record thread_name;
        struct module_record module;
        struct mapping_record mapping;
        struct code_record code;
        struct code_bytes_record code_bytes;
        struct code_lines_record code_lines;
        struct unload_record unload;
        struct loss_record loss;
        struct cpu_time_record cpu_time;
        struct diagnostic_record diagnostic;
        struct start_record start;
        struct end_record end;
        struct activity_record activity;
        struct mark_record mark;
        struct code_remarks_record code_remarks;
        struct runtime_fact_record runtime_fact;
        struct class_layout_record class_layout;
        struct unreached_time_record unreached;
        struct thread_times_record thread_times;
        struct monitor_record monitor;
        struct walk_record walk;
        struct progress_record progress;
        struct name_record name;
        struct deoptimisation_record deoptimisation;
        struct code_calls_record code_calls;
        struct refusal_record refusal;
        struct counter_record counter;
    };
};

/* Appends a record. Strings over NAME_LENGTH_LIMIT are cut. */
void record_encode(struct buffer *out, const struct record *record);

enum record_status { RECORD_DECODED, RECORD_SKIPPED, RECORD_MALFORMED };

/* Decodes the next record, which points into the cursor's bytes. A type from a later release is skipped. */
enum record_status record_decode(struct cursor *cursor, struct record *record);

/* Appends a string as the format stores it. */
void name_encode(struct buffer *out, const char *name);
/* Returns a string that points into the cursor's bytes. One that is too long fails the cursor. */
const char *name_decode(struct cursor *cursor);
