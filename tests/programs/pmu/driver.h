/* What a machine's PMU driver makes of an event: whether it opens, when it has a counter, and what it then delivers. */
#pragma once

#include "machines.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

struct event {
    struct perf_event_attr attributes; /* The PMU's type has been taken out of the config. */
    pid_t task;
    int cpu;
    struct event *leader;       /* This is the event itself if it leads. */
    const struct core_pmu *pmu; /* This is NULL for a software event. */
    bool is_ibs;
    bool is_idle; /* Its CPU is none of the real ones, so nothing ever runs there. */
    uint64_t id, samples;
    double credit; /* A sample is let through whenever this reaches 1. */
    uint64_t last_address;
    uint32_t last_thread, started_threads[256];
    struct event *next; /* The open events form a list, the newest first. */
};

/* Sets the event's PMU. Returns 0, or the errno with which the kernel refuses it. `others` are the open events. */
int driver_admit(const struct machine *machine, struct event *event, const struct event *others);

/* Returns the part of the time on its CPU in which an event has a counter. */
double driver_running_share(const struct machine *machine, const struct event *event, const struct event *all);

/* Returns how often a hardware event occurs in a nanosecond. */
double driver_rate(const struct event *event);

/* Returns the address that all the event's samples have, or 0. */
uint64_t driver_fixed_address(const struct event *event);

/* Tells whether its PEBS records can be those of another event too, so that the driver drops some. */
bool driver_has_collisions(const struct machine *machine, const struct event *event, const struct event *all);

bool driver_gives_samples(const struct machine *machine, const struct event *event);

/* Tells whether a sample's address is older than the rest of it, and whether it is marked as exact. */
bool driver_is_precise(const struct machine *machine, const struct event *event);
bool driver_is_exact(const struct machine *machine, const struct event *event);
