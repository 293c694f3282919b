/* Parses the records of a perf_event ring. See perf_event_open(2); it needs none of Linux's headers. */
#pragma once

#include "formats/mapping_event.h"
#include "formats/snapshot.h"
#include "recording/record.h"

enum { PERF_HEADER_SIZE = 8 };

enum perf_record_kind {
    PERF_OTHER,
    PERF_SAMPLE,
    PERF_MAPPING,
    PERF_NAME,
    PERF_FORK,
    PERF_EXIT,
    PERF_LOST,
    PERF_THROTTLE,
    PERF_UNTHROTTLE,
    PERF_LOST_SAMPLES,
    PERF_SWITCH,
    PERF_KERNEL_SYMBOL, /* This is a mapping whose path is the name of a BPF program or a trampoline. */
};

/* The attributes of an event that decide how its records are laid out. */
struct perf_layout {
    uint64_t sample_type, read_format;
    uint64_t user_registers; /* This is the mask of those that a sample has. */
    bool has_branch_index;
    bool lacks_trailers; /* The event was opened without sample_id_all. */
    bool is_big_endian;
};

struct perf_record {
    enum perf_record_kind kind;
    uint64_t time;
    uint64_t id; /* This is the kernel's id of the event. */
    /* This is a sample's call chain as the kernel wrote it, after its count. Its data is NULL if there is none. */
    struct bytes chain;
    uint64_t interrupted_at; /* perf_record_read_callers sets this to where the chain begins in user code, or to 0. */
    struct bytes counters;   /* perf_record_next_counter reads these. */
    struct bytes rest;       /* This is what a sample has after its chain. */
    uint32_t pid, tid;       /* A record that is no sample is from this thread. */
    bool is_big_endian;
    bool is_in_kernel; /* This is set for a mapping in the kernel. */
    union {
        struct sample sample; /* Parsing leaves its event and its callers unset. */
        struct mapping_event mapping;
        struct {
            struct thread_name_record thread;
            bool is_exec;
        } name;
        struct fork_record task;
        struct {
            bool leaves_cpu, is_preempted;
        } thread_switch;
        uint64_t lost;
        uint64_t stream; /* A throttle and its unthrottle have this id in common. */
    };
};

/* Takes the bytes of the next record from a ring's contents. A record with an impossible size takes all the rest. */
struct bytes perf_record_take(struct cursor *records);

/*
 * Parses one record of an event with this sample_type and with sample_id_all. The result points into `bytes`. Returns
 * false if the record is malformed.
 */
bool perf_record_parse(struct bytes bytes, uint64_t sample_type, struct perf_record *record);

/* Does the same for an event with any layout. */
bool perf_record_parse_as(struct bytes bytes, const struct perf_layout *layout, struct perf_record *record);

/*
 * Returns the id of a record's event, or 0. All events of a file keep it at the same position, so the layout of any of
 * them will do.
 */
uint64_t perf_record_event_id(struct bytes bytes, const struct perf_layout *layout);

/*
 * Takes the next of the running totals that a sample has read from its group's events. Returns false if there is none.
 */
bool perf_record_next_counter(struct perf_record *record, const struct perf_layout *layout, uint64_t *id,
                              uint64_t *total);

typedef VECTOR(uint64_t) address_vector;

/* Sets a sample's callers from its chain. They are in `storage`, whose contents are replaced. */
void perf_record_read_callers(struct perf_record *record, address_vector *storage);

/*
 * Fills in a snapshot's registers and stack from a sample, as far as it has them. The snapshot stays as it is if they
 * are those of 32-bit code.
 */
void perf_record_read_thread_state(const struct perf_record *record, const struct perf_layout *layout,
                                   const struct call_convention *convention, struct snapshot *snapshot);

/* Adds `shift` to all the times in a record. */
void perf_record_shift(struct perf_record *record, uint64_t shift);
