#include "collect/sample/timer/timer_sampler.h"

#include "base/clock.h"
#include "base/file.h"
#include "capture/os/system.h"
#include "collect/os/host.h"
#include "collect/runtimes/jvm_attach.h"
#include "collect/sample/timer/timer_loading.h"
#include "collect/sample/timer/timer_ring.h"

#include <inttypes.h>

#define AGENT "libhotasm-timer" HOTASM_LIBRARY_SUFFIX

enum { RING_LIMIT = 4096 };

struct timer_state {
    struct sampler sampler;
    struct sample_sink *sink;
    int inbox_fd;
    struct attached_agent agent;
    VECTOR(struct timer_ring) rings;
    uint64_t problems_diagnosed;
    bool has_had_ring;
};

static char *agent_settings(const struct sampling *sampling, const struct workspace *workspace)
{
    return string_format("%" PRIu64 ",%" PRIu64 ",%s", SECOND / sampling->frequency, host_pid_namespace(),
                         workspace->inbox);
}

static struct error *timer_prepare(const struct sampler_request *request)
{
    AUTO_FREE char *agent = NULL;
    TRY(workspace_offer_agent(request->workspace, AGENT, &agent));
    TRY(timer_plan_loading(request->plan, agent));
    AUTO_FREE char *settings = agent_settings(request->sampling, request->workspace);
    launch_plan_set(request->plan, TIMER_VARIABLE, settings);
    return NULL;
}

static struct error *attach(const struct sampler_request *request, struct attached_agent *agent)
{
    if (!request->workspace->inbox)
        return error_new("the timer sampler needs a /tmp that the JVM may write to");
    AUTO_FREE char *settings = agent_settings(request->sampling, request->workspace);
    return error_context(jvm_attach_agent(agent, request->target, request->workspace, AGENT, settings),
                         "cannot load the timer sampler");
}

static struct error *timer_open(const struct sampler_request *request, struct sampler **sampler)
{
    struct timer_state state = {
        .sampler = {.type = &timer_sampler}, .sink = request->sink, .inbox_fd = request->workspace->inbox_fd};
    if (request->target->is_attached)
        TRY(attach(request, &state.agent));
    *sampler = memory_copy(&state, sizeof state);
    return NULL;
}

static void adopt(void *context, int fd)
{
    struct timer_state *state = context;
    vector_push(&state->rings, {.fd = fd});
    state->has_had_ring = true;
}

static void diagnose_problems(struct timer_state *state, const struct timer_ring *ring)
{
    uint64_t new_problems = ring->problems & ~state->problems_diagnosed;
    state->problems_diagnosed |= new_problems;
    if (new_problems & TIMER_SIGNAL_TAKEN)
        writer_add_diagnostic(
            state->sink->writer, DIAGNOSTIC_TIMER_SAMPLER,
            "Process %u installed its own handler for SIGURG, the signal that the timer sampler "
            "uses, so it has no samples from then on. Go programs do this. Allow perf events to profile it.",
            ring->identity.pid);
    if (new_problems & TIMER_THREADS_MISSED)
        writer_add_diagnostic(state->sink->writer, DIAGNOSTIC_TIMER_SAMPLER,
                              "Some threads of process %u got no timer, and so have no samples. Raise ulimit -i.",
                              ring->identity.pid);
    if (new_problems & TIMER_OTHER_ARCHITECTURE)
        writer_add_diagnostic(state->sink->writer, DIAGNOSTIC_TIMER_SAMPLER,
                              "Process %u runs code for another processor than hotasm's, as under Rosetta, and so has "
                              "no samples. Use a hotasm that was built for that one.",
                              ring->identity.pid);
}

/* After an exec, the same process has a new ring. */
static bool is_superseded(const struct timer_state *state, const struct timer_ring *ring)
{
    vector_each (other, &state->rings)
        if (other->identity.pid == ring->identity.pid && other->started > ring->started)
            return true;
    return false;
}

static void timer_drain(struct sampler *sampler, uint64_t horizon)
{
    struct timer_state *state = (struct timer_state *)sampler;
    inbox_adopt(state->inbox_fd, TIMER_SUFFIX, RING_LIMIT - state->rings.count, adopt, state);
    size_t kept = 0;
    for (size_t i = 0; i < state->rings.count; i++) {
        struct timer_ring *ring = &state->rings.items[i];
        uint32_t pid = ring->identity.pid;
        bool has_gone = pid && !system_process_exists(pid),
             is_finished = has_gone || (pid && is_superseded(state, ring));
        bool is_usable = timer_ring_drain(ring, state->sink, horizon);
        diagnose_problems(state, ring);
        if (is_usable && (!is_finished || ring->stalls)) {
            state->rings.items[kept++] = *ring;
            continue;
        }
        if (has_gone)
            capture_exit(state->sink->capture, pid, pid);
        timer_ring_close(ring);
    }
    state->rings.count = kept;
}

static bool timer_has_survivors(struct sampler *sampler)
{
    vector_each (ring, &((struct timer_state *)sampler)->rings)
        if (system_process_exists(ring->identity.pid))
            return true;
    return false;
}

static void timer_stop(struct sampler *sampler)
{
    struct timer_state *state = (struct timer_state *)sampler;
    jvm_detach_agent(&state->agent);
    inbox_adopt(state->inbox_fd, TIMER_SUFFIX, RING_LIMIT - state->rings.count, adopt, state);
    if (!state->has_had_ring && timer_why_no_agent())
        writer_add_diagnostic(state->sink->writer, DIAGNOSTIC_TIMER_SAMPLER, "%s", timer_why_no_agent());
}

static void timer_free(struct sampler *sampler)
{
    struct timer_state *state = (struct timer_state *)sampler;
    jvm_detach_agent(&state->agent);
    vector_each (ring, &state->rings)
        timer_ring_close(ring);
    vector_free(&state->rings);
    free(state);
}

/* A ring holds many ticks of samples, so draining is never urgent and there are no wakeups. */
const struct sampler_type timer_sampler = {
    .name = "timer",
    .highest_frequency = 10000,
    .prepare = timer_prepare,
    .open = timer_open,
    .drain = timer_drain,
    .has_survivors = timer_has_survivors,
    .stop = timer_stop,
    .free = timer_free,
};
