/* Parses the records of a perf_event ring. See perf_event_open(2); it needs none of Linux's headers. */
#pragma once

#include "formats/mapping_event.h"
#include "recording/record.h"
#include "recording/samples.h"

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
    PERF_UNTHROTTLE
};

struct perf_record {
    enum perf_record_kind kind;
    uint64_t time;
    uint64_t id;        /* Of the kernel's event. */
    struct bytes chain; /* A sample's call chain as the kernel wrote it, after its count. No data if it has none. */
    union {
        struct sample sample; /* Without its event and its callers. */
        struct mapping_event mapping;
        struct {
            struct thread_name_record thread;
            bool is_exec;
        } name;
        struct fork_record task;
        uint64_t lost;
        uint64_t stream; /* What a throttle and its unthrottle have in common. */
    };
};

/* The size that the record with this header claims. */
size_t perf_record_size(const uint8_t header[PERF_HEADER_SIZE]);

/* `bytes` is one record from an event with this sample_type and with sample_id_all. False if it is malformed. */
bool perf_record_parse(struct bytes bytes, uint64_t sample_type, struct perf_record *record);

typedef VECTOR(uint64_t) address_vector;

/* Sets a sample's callers from its chain. They are in `storage`, whose contents are replaced. */
void perf_record_read_callers(struct perf_record *record, address_vector *storage);

/* Adds to all its times. */
void perf_record_shift(struct perf_record *record, uint64_t shift);
