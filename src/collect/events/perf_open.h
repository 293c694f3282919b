/* Opens perf events, asking for less until the kernel agrees, and explains a refusal. */
#pragma once

#include "collect/events/event.h"

#include <linux/perf_event.h>
#include <sys/types.h>

struct perf_request {
    struct perf_event_attr attributes; /* Keeps what had to be given up, so that the next CPU gets the same. */
    const struct event *event;
    bool kernel_refused;
};

/* Counts in the task and in all that it starts. With `at_exec`, it starts counting when the task calls exec. */
struct perf_request perf_request_for(const struct event *event, const struct event_encoding *encoding, bool at_exec);

/* Returns the descriptor, or minus an errno. */
int perf_request_open(struct perf_request *request, pid_t task, int cpu, int group);

/* Whether an errno means that this machine cannot count the event, as opposed to not letting us. */
bool perf_failure_is_unsupported(int number);

struct perf_reason {
    const char *cause; /* With the fix, where that is the same for counting and sampling. */
    const char *alternative;
};

struct perf_reason perf_failure_reason(const struct event *event, int number);

NEVER_NULL struct error *perf_failure_explain(const struct event *event, int number);
