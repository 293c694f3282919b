/* Parses an agent's spool. The profiled program can write anything there, so nothing in it is trusted. */
#pragma once

#include "formats/code_load.h"
#include "formats/spool_layout.h"
#include "recording/diagnostic_kinds.h"

struct spool_entry {
    enum spool_type type;
    uint64_t time;
    size_t size; /* The entry takes up this many bytes of the spool. */
    union {
        struct {
            struct spool_hello fields;
            const char *runtime;
        } hello;
        struct code_load load;
        struct spool_unload unload;
        struct {
            enum diagnostic_kind kind;
            const char *message;
        } diagnostic;
        struct spool_method_layout method_layout;
        struct spool_example_method example_method;
        const char *log_name;
        /* The caller fills in the pid of the rest. */
        struct deoptimisation_record discard;
        struct monitor_record monitor;
        struct activity_record activity;
        struct thread_name_record thread_name;
        struct runtime_fact_record fact;
        struct class_layout_record layout;
    };
};

enum spool_status { SPOOL_PARSED, SPOOL_INCOMPLETE, SPOOL_CORRUPT };

/*
 * Parses the entry at the start of `input`, which must be number `sequence`, and adds `clock_shift` to its times. The
 * entry points into `input`.
 */
enum spool_status spool_parse(struct bytes input, uint32_t sequence, uint64_t clock_shift, struct spool_entry *entry);
