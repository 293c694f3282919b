#include "collect/sample/timer/timer_sampler.h"

#include "base/clock.h"
#include "base/file.h"
#include "capture/os/system.h"
#include "collect/os/host.h"
#include "collect/os/thread_status.h"
#include "collect/runtimes/jvm_attach.h"
#include "collect/sample/timer/timer_loading.h"
#include "collect/sample/timer/timer_ring.h"

#include <inttypes.h>
#include <unistd.h>

#define AGENT "libhotasm-timer" HOTASM_LIBRARY_SUFFIX

enum { RING_LIMIT = 4096 };

struct timer_state {
    struct sampler sampler;
    struct sample_sink *sink;
    int inbox_fd;
    struct attached_agent agent;
    VECTOR(struct timer_ring) rings;
    struct map known_forks;
    struct timer_problems problems;
    bool has_had_ring;
};

/* Each CPU may add a deep stack at every tick. */
static uint64_t stacks_size_for(const struct sampling *sampling)
{
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    return sampling->with_stacks ? (uint64_t)MIN(MAX(cpus, 2), 16) << 20 : TIMER_USUAL_STACKS_SIZE;
}

static char *agent_settings(const struct sampling *sampling, const struct workspace *workspace)
{
    return string_format("%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s", SECOND / sampling->frequency,
                         stacks_size_for(sampling), timer_mount_namespace(), workspace->inbox);
}

static struct error *check_room(const struct sampling *sampling, const struct workspace *workspace)
{
    uint64_t size = sizeof(struct timer_file) + stacks_size_for(sampling);
    struct disk_room room = host_disk_room(workspace->inbox_fd);
    if (room.bytes >= size && room.files)
        return NULL;
    AUTO_FREE char *folder = path_folder(workspace->path);
    return error_new("the file system of %s is full, and the timer sampler needs %" PRIu64
                     " KiB there for each process; free "
                     "some space%s",
                     folder, (size + 1023) / 1024, workspace->attached_pid ? "" : ", or set TMPDIR to another folder");
}

static struct error *timer_prepare(const struct sampler_request *request)
{
    AUTO_FREE char *agent = NULL;
    TRY(check_room(request->sampling, request->workspace));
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
    TRY(check_room(request->sampling, request->workspace));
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
    else
        timer_check_command(request->plan, &state.problems);
    if (request->sampling->with_stacks && thread_waits_can_be_seen())
        writer_add_property(request->sink->writer, "wait-stacks", "looks");
    *sampler = memory_copy(&state, sizeof state);
    return NULL;
}

static void adopt(void *context, int fd)
{
    struct timer_state *state = context;
    vector_push(&state->rings, {.fd = fd, .known_forks = &state->known_forks});
    state->has_had_ring = true;
}

/* A ring has the problems for which its agent could leave no notice. */
static void note_problems(struct timer_state *state, const struct timer_ring *ring)
{
    if (!ring->problems)
        return;
    AUTO_FREE char *name = string_format("process %u", ring->identity.pid);
    timer_problems_add(&state->problems, ring->problems, name);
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
        note_problems(state, ring);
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
    timer_drain(sampler, clock_now());
    timer_problems_read_notices(&state->problems, state->inbox_fd);
    timer_problems_write(&state->problems, timer_other_sampler(), state->sink->writer);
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
    map_free(&state->known_forks);
    timer_problems_free(&state->problems);
    free(state);
}

/* A ring holds many ticks of samples, so draining is never urgent and there are no wakeups. */
const struct sampler_type timer_sampler = {
    .name = "timer",
    .capabilities = SAMPLER_OFFERS_SNAPSHOTS | SAMPLER_TAKES_CALL_STACKS,
    .highest_frequency = 10000,
    .prepare = timer_prepare,
    .open = timer_open,
    .drain = timer_drain,
    .has_survivors = timer_has_survivors,
    .stop = timer_stop,
    .free = timer_free,
};
