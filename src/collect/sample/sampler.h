/* A source of samples. Each kind is one file, and one row in each platform's samplers file. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "capture/capture.h"
#include "collect/program/target.h"
#include "collect/program/workspace.h"

#include <poll.h>
#include <sys/types.h>

#define FREQUENCY_MAX UINT64_MAX

struct sampling {
    const char *sampler; /* A kind's name, or "auto". */
    const char *events;  /* NULL for the best that the machine has. */
    uint64_t frequency;
    bool with_stacks;
    bool without_sudo; /* For dtrace. */
};

/* Where a sampler delivers. Samples outside [from, until) are dropped. */
struct sample_sink {
    struct writer *writer;
    struct capture *capture;
    uint64_t from, until;
};

void sink_add_sample(const struct sample_sink *sink, const struct sample *sample);
void sink_add_loss(const struct sample_sink *sink, struct loss_record loss);

struct sampler_request {
    const struct sampling *sampling;
    const struct workspace *workspace;
    struct launch_plan *plan;
    struct target *target;
    struct sample_sink *sink;
};

typedef VECTOR(struct pollfd) poll_list;

struct sampler {
    const struct sampler_type *type;
};

struct sampler_type {
    const char *name;
    /* Changes the plan of a program that is yet to be started. It may be NULL. */
    struct error *(*prepare)(const struct sampler_request *request);
    /* The target is attached, or held before its exec. Writes the events that it will sample. */
    struct error *(*open)(const struct sampler_request *request, struct sampler **sampler);
    /* Adds what becomes readable when draining is urgent. */
    void (*add_wakeups)(struct sampler *sampler, poll_list *list);
    /* Delivers, in order, all that happened up to `horizon`, which is a time before the call. */
    void (*drain)(struct sampler *sampler, uint64_t horizon);
    /* The CPU time that the program has used so far, or 0 if that is not known. */
    uint64_t (*cpu_time)(struct sampler *sampler);
    /* Whether anything that the program started is known to be still running. */
    bool (*has_survivors)(struct sampler *sampler);
    /* Stops sampling. One more drain follows. */
    void (*stop)(struct sampler *sampler);
    void (*free)(struct sampler *sampler);
    /* For a sampler that hears of samples late: up to when, at most `horizon`, drain has delivered. It may be NULL. */
    uint64_t (*delivered_until)(struct sampler *sampler, uint64_t horizon);
};

extern const struct sampler_type perf_sampler, timer_sampler, dtrace_sampler;

struct sampler_choice {
    const struct sampler_type *type;
    bool is_automatic; /* If not, it runs only when it is asked for. */
};

/* The platform's, best first, and then zeros. */
extern const struct sampler_choice sampler_choices[];

/* Opens the kind that was asked for; for "auto", the first that works. Holds the target, unless that is attached. */
struct error *sampler_open(const struct sampler_request *request, struct sampler **sampler);
