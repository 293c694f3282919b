/*
 * The interface that every kind of sampler implements. A kind has a folder beside this file, and a row in the table of
 * each platform that has it (collect/record/samplers_*.c).
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "collect/program/target.h"
#include "collect/program/workspace.h"
#include "collect/sample/sample_sink.h"

#include <poll.h>
#include <sys/types.h>

#define FREQUENCY_MAX UINT64_MAX

/* What the user asked to have sampled, and how. */
struct sampling {
    const char *sampler; /* This is the name of a kind, or "auto". */
    const char *events;  /* NULL asks for the best event that the machine has. */
    uint64_t frequency;
    bool with_stacks, without_look_ahead;
    bool without_sudo; /* This forbids running dtrace under sudo. */
};

struct sampler_request {
    const struct sampling *sampling;
    const struct workspace *workspace;
    struct launch_plan *plan;
    struct target *target;
    struct sample_sink *sink;
};

/* Only sampler.c reads these, so that no kind checks a request by itself and no caller tells kinds apart. */
enum sampler_capability {
    SAMPLER_TAKES_CALL_STACKS = 1 << 0,
    /* The kind accepts any -e, and writes its own event records. Any other samples CPU time only, as event 0. */
    SAMPLER_TAKES_ANY_EVENT = 1 << 1,
    /* A kind without this bit can attach only to a JVM. */
    SAMPLER_ATTACHES_TO_ANY_PROCESS = 1 << 2,
    /* The kind stores the functions of its kernel samples by itself. */
    SAMPLER_NAMES_KERNEL_CODE = 1 << 3,
    /* The kind offers snapshots to the look-ahead, if the sink has one. */
    SAMPLER_OFFERS_SNAPSHOTS = 1 << 4,
    /* The kind tells the process tree of each new process. */
    SAMPLER_TELLS_OF_FORKS = 1 << 5,
};

typedef VECTOR(struct pollfd) poll_list;

/* The state of each kind starts with this. */
struct sampler {
    const struct sampler_type *type;
};

struct sampler_type {
    const char *name;
    unsigned capabilities; /* This is a set of enum sampler_capability. */
    /* -F max gives this frequency. Without a `frequency_limit`, so does any higher frequency. */
    uint64_t highest_frequency;
    /* If `hertz` is not 0, any higher frequency is refused, and the message calls it the limit of `imposed_by`. */
    struct {
        uint64_t hertz;
        const char *imposed_by;
    } frequency_limit;
    /* Changes the plan of a program that is yet to be started. It may be NULL. */
    struct error *(*prepare)(const struct sampler_request *request);
    /* Starts sampling a target that is attached, or held before its exec. It must not keep `request->sampling`. */
    struct error *(*open)(const struct sampler_request *request, struct sampler **sampler);
    /* Adds the descriptors that become readable when draining is urgent, as each sample is if the sink has no patience.
     * It may be NULL. */
    void (*add_wakeups)(struct sampler *sampler, poll_list *list);
    /* Gives the sink, in order, all that happened up to `horizon`, which is a time before the call. */
    void (*drain)(struct sampler *sampler, uint64_t horizon);
    /* Returns the time, at most `horizon`, up to which drain has delivered. It is NULL if samples are never late. */
    uint64_t (*delivered_until)(struct sampler *sampler, uint64_t horizon);
    /* Returns the CPU time that the program has used so far, or 0 if that is not known. It may be NULL. */
    uint64_t (*cpu_time)(struct sampler *sampler);
    /* Tells whether anything that the program started is known to be still running. */
    bool (*has_survivors)(struct sampler *sampler);
    /* Stops sampling. One more drain follows. */
    void (*stop)(struct sampler *sampler);
    void (*free)(struct sampler *sampler);
};

/*
 * Opens a sampler of this kind, or refuses a request that its capabilities do not cover. On success, a target that is
 * not attached has been held, and the caller frees the sampler with its type's `free`.
 */
struct error *sampler_open(const struct sampler_type *type, const struct sampler_request *request,
                           struct sampler **sampler);

bool sampler_tells_of_forks(const struct sampler *sampler);

/* Drains the sampler. Returns the time, at most `horizon`, up to which all samples have been delivered. */
uint64_t sampler_drain(struct sampler *sampler, uint64_t horizon);
