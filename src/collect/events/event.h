/* An event as the kernel needs it described, once its name has been resolved. */
#pragma once

#include "formats/event_list.h"

/* One way to open an event. A hybrid CPU needs one for each kind of core. */
struct event_encoding {
    uint32_t type;
    uint64_t config[3];
    const char *pmu;        /* This is set on hybrid CPUs only. */
    const char *cpus;       /* This is a list such as "0-7,16", or NULL for all CPUs. */
    const char *driver;     /* This names the PMU that counts a hardware event, on any CPU. */
    unsigned most_precise;  /* That PMU honours precise_ip up to this level. */
    bool is_precise_by_ibs; /* The kernel hands the event to AMD's IBS if it is precise. */
    bool is_beside_cores;   /* Its PMU is not that of the cores, as that of the time stamp counter is not. */
    bool needs_cpu;         /* Only the number of a CPU leads the kernel to the right PMU. */
};

enum { ENCODING_LIMIT = 4 };

struct event {
    const char *name;
    struct event_modifiers modifiers;
    size_t leader;
    uint64_t period, frequency; /* These come from the event's terms, and are 0 if it has none. */
    bool is_time, has_no_skid, is_hardware;
    bool is_in_group;
    bool is_on_some_cores;  /* Some kind of core in this machine does not count it. */
    bool happens_in_kernel; /* Such an event counts nothing for a user who may not measure the kernel. */
    struct event_encoding encodings[ENCODING_LIMIT];
    size_t encoding_count; /* This is 0 for a real event that this machine has no way to count. */
};

static inline bool event_needs_core_pmu(const struct event *event)
{
    return event->is_hardware && !event->encodings->is_beside_cores;
}

enum event_kind { EVENT_KIND_HARDWARE, EVENT_KIND_SOFTWARE, EVENT_KIND_CACHE, EVENT_KIND_PMU, EVENT_KIND_VENDOR };

/* Receives the name of an event. `alias` may be NULL, and the strings are valid only during the call. */
typedef void event_name_visitor(void *context, const char *name, const char *alias, enum event_kind kind);
