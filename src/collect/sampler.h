/* A source of samples. Each kind is one file, and one row in sampler.c. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "capture/capture.h"

#include <poll.h>
#include <sys/types.h>

#define FREQUENCY_MAX UINT64_MAX

struct sampling {
    const char *sampler; /* A kind's name, or "auto". */
    const char *events;  /* NULL for the best that the machine has. */
    uint64_t frequency;
};

/* Where a sampler delivers. Samples outside [from, until) are dropped. */
struct sample_sink {
    struct writer *writer;
    struct capture *capture;
    uint64_t from, until;
};

typedef VECTOR(struct pollfd) poll_list;

struct sampler {
    const struct sampler_type *type;
};

struct sampler_type {
    const char *name;
    /* `pid` has been forked and has not yet called exec. Writes the events that it will sample. */
    struct error *(*open)(const struct sampling *sampling, pid_t pid, struct sample_sink *sink,
                          struct sampler **sampler);
    /* Adds what becomes readable when draining is urgent. */
    void (*add_wakeups)(struct sampler *sampler, poll_list *list);
    /* Delivers, in order, all that happened up to `horizon`, which is a time before the call. */
    void (*drain)(struct sampler *sampler, uint64_t horizon);
    /* The CPU time that the program has used so far, or 0 if that is not known. */
    uint64_t (*cpu_time)(struct sampler *sampler);
    /* Stops sampling. One more drain follows. */
    void (*stop)(struct sampler *sampler);
    void (*free)(struct sampler *sampler);
};

extern const struct sampler_type perf_sampler;

/* Opens the kind that was asked for; for "auto", the first that works. */
struct error *sampler_open(const struct sampling *sampling, pid_t pid, struct sample_sink *sink,
                           struct sampler **sampler);
