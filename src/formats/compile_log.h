/*
 * Parses a file that -XX:+LogCompilation writes, from JDK 8 on, while it grows: the main log, or a compiler thread's.
 * The profiled program can write anything there, so nothing in it is trusted.
 */
#pragma once

#include "formats/log_task.h"
#include "recording/record.h"

enum log_event_kind {
    LOG_THREAD_FILE, /* A compiler thread logs to the file `text`. */
    LOG_INSTALLED,
    LOG_KEPT_CALLS,
    LOG_TRAP,      /* Its `text` is the reason. */
    LOG_DISCARDED, /* If a class was loaded, `text` may name it. */
    LOG_FAILED,    /* One compilation failed, for the reason `text`. The method may be compiled again. */
    LOG_REFUSED,   /* Its `text` is the reason. */
};

struct logged_bytecode {
    const char *method;
    uint64_t index;
};

/* Its strings are never NULL, and are valid during the call that it is given to. */
struct log_event {
    enum log_event_kind kind;
    uint64_t time; /* It counts from the JVM's start. */
    uint64_t compile_id, tier;
    bool is_osr;
    enum deoptimisation_cause cause;
    const char *text;
    struct logged_method method;            /* This is what failed or was refused. */
    struct logged_bytecode site, outermost; /* These say where a trap is. */
    struct bytes calls;                     /* See recording/kept_calls.h. */
};

typedef void log_listener(void *context, const struct log_event *event);

/* Set `listen` and `context`, and leave the rest as zeros. */
struct compile_log {
    log_listener *listen;
    void *context;
    struct buffer line;
    bool line_is_too_long;
    enum { IN_NOTHING, IN_TRAP, IN_TASK, IN_SKIPPED_TASK } place;
    struct log_event open; /* This is the trap or the task that is being read. */
    struct log_task task;
    struct buffer failure;
    struct arena arena;
    struct map compiler_threads, trapped;
    /* HotSpot logs each broken assumption, and then throws away as many compilations. */
    struct {
        uint64_t count, time;
        enum deoptimisation_cause cause;
        struct buffer culprit;
    } broken;
};

void compile_log_feed(struct compile_log *log, struct bytes bytes);

void compile_log_free(struct compile_log *log);
