/*
 * Parses what a perf.data says about its run (Linux: tools/perf/Documentation/perf.data-file-format.txt): its events,
 * its machine and its build ids. A file has these in sections, and a pipe in records. Nothing in them is trusted.
 */
#pragma once

#include "base/arena.h"
#include "formats/perf_record.h"

struct perf_event {
    struct perf_layout layout;
    uint32_t type;
    uint64_t config;
    uint64_t period, frequency; /* Only one of these two is set. */
    uint64_t flags;             /* This is a set of enum event_flag. */
    unsigned precise_level;     /* This is the precise_ip that was asked for. */
    const char *name;           /* This is NULL if the file gives no name. */
    bool is_on_monotonic_clock, has_times, is_inherited;
    bool has_stack_copies;  /* It is from --call-graph dwarf. */
    bool has_branch_stacks; /* It is from --call-graph lbr. */
};

/* How a processor's cycle counter gives the samples' times. */
struct cycle_clock {
    uint64_t shift, multiplier, zero;
};

/* All zeros is an empty header of a little-endian file. What is absent stays NULL or empty. */
struct perf_header {
    bool is_big_endian;
    VECTOR(struct perf_event) events;
    const char *host, *release, *architecture, *processor, *command;
    struct bytes kernel_build_id;
    struct cycle_clock cycle_clock;
    struct map event_numbers, build_ids;
    struct arena arena;
};

/* Returns a cursor with the file's byte order. */
struct cursor perf_header_cursor(const struct perf_header *header, struct bytes bytes);

/*
 * Adds an event. `attributes` is a perf_event_attr of any version, and `ids` are the kernel's ids for it. Returns false
 * if it is malformed.
 */
bool perf_header_add_event(struct perf_header *header, struct bytes attributes, struct bytes ids);

/* Tells whether a feature's section is worth reading, and giving to perf_header_add_feature. */
bool perf_header_wants_feature(uint64_t feature);
void perf_header_add_feature(struct perf_header *header, uint64_t feature, struct bytes contents);

/* Takes any record, and uses those that perf adds to describe the run. */
void perf_header_add_record(struct perf_header *header, struct bytes record);

/* Returns the event that has this id of the kernel's, or NULL. */
struct perf_event *perf_header_event(const struct perf_header *header, uint64_t id);

/* Returns the build id that the file gives for a path, or no bytes. It lives as long as the header. */
struct bytes perf_header_build_id(const struct perf_header *header, const char *path);

/* Tells whether two build ids are the same, given that perf pads a short one with zeros. */
bool perf_build_id_matches(struct bytes recorded, struct bytes actual);

/* Returns the file's name for an event, or else the one that perf would give it. It lives as long as the header. */
const char *perf_event_name(struct perf_header *header, const struct perf_event *event);

/* Tells whether an event samples nothing, and is there only for its records of mappings and threads. */
bool perf_event_is_dummy(const struct perf_event *event);

void perf_header_free(struct perf_header *header);
