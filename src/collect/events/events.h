/* From the names that users give events to what the kernel needs. */
#pragma once

#include "formats/event_list.h"

/* One way to open an event. A hybrid CPU needs one for each kind of core. */
struct event_encoding {
    uint32_t type;
    uint64_t config[3];
    const char *pmu;  /* Set on hybrid CPUs only. */
    const char *cpus; /* A list such as "0-7,16", or NULL for all. */
};

enum { ENCODING_LIMIT = 4 };

struct event {
    const char *name;
    struct event_modifiers modifiers;
    size_t leader;
    uint64_t period, frequency; /* From its terms, or 0. */
    bool is_time, has_no_skid, is_hardware;
    bool happens_in_kernel; /* Then it counts nothing for a user who may not measure the kernel. */
    struct event_encoding encodings[ENCODING_LIMIT];
    size_t encoding_count; /* 0 for a real event that this machine has no way to count. */
};

/* All zeros is an empty set. */
struct event_set {
    VECTOR(struct event) all;
    struct arena arena;
};

/* Appends the events of a list. `sysfs` is "/sys", except in tests. A name that is no event is an error. */
struct error *event_set_add(struct event_set *set, const char *list, const char *sysfs);

typedef void event_name_visitor(void *context, const char *name, const char *alias, const char *kind);

/* Visits the generic names and the PMUs' own; with `vendor`, also libpfm4's for this CPU. `alias` may be NULL. */
void event_names_visit(const char *sysfs, bool vendor, event_name_visitor *visit, void *context);

void event_set_free(struct event_set *set);
