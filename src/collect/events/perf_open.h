/* Opens perf events, asking for less until the kernel agrees, and explains a refusal. */
#pragma once

#include "collect/events/event.h"

#include <linux/perf_event.h>
#include <sys/types.h>

struct perf_request {
    /* Whatever had to be given up stays off here, so that the next CPU gets the same. */
    struct perf_event_attr attributes;
    const struct event *event;
    bool kernel_refused;
    bool group_refused; /* The last attempt failed only because of its group. */
};

/*
 * Returns a request to count in a task and in all that it starts. With `at_exec`, counting starts when the task calls
 * exec.
 */
struct perf_request perf_request_for(const struct event *event, const struct event_encoding *encoding, bool at_exec);

/* Opens the event. Returns a descriptor that the caller closes, or minus an errno. */
int perf_request_open(struct perf_request *request, pid_t task, int cpu, int group);

/* Returns the level of precise_ip that an event's modifiers ask for. Opening may lower that of P. */
unsigned perf_level_wanted(const struct event *event, const struct event_encoding *encoding);

/* Tells whether an errno means that this machine cannot count the event, rather than that it does not let us. */
bool perf_failure_is_unsupported(int number);

struct perf_reason {
    const char *cause; /* This includes the fix, if that is the same for counting and for sampling. */
    const char *alternative;
};

/* Says why an event could not be opened, given the errno. The caller does not free the strings. */
struct perf_reason perf_failure_reason(const struct event *event, int number);

#define GROUP_REFUSED_CAUSE                                                                                            \
    "it cannot join its group, which must fit the counters of one PMU all at once; split the group, or leave out p "   \
    "and P"

/* Returns the same as an error, which keeps the errno. */
NEVER_NULL struct error *perf_failure_explain(const struct event *event, int number);
