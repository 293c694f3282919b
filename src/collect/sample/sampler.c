#include "collect/sample/sampler.h"

#include "base/text.h"
#include "collect/os/host.h"
#include "collect/runtimes/jvm_attach.h"

static bool is_cpu_time(const char *events)
{
    return !events || text_equal(events, "cpu-clock") || text_equal(events, "task-clock");
}

static struct error *check_request(const struct sampler_type *type, const struct sampler_request *request)
{
    const struct sampling *sampling = request->sampling;
    uint64_t limit = type->frequency_limit.hertz;
    if (sampling->with_stacks && !(type->capabilities & SAMPLER_TAKES_CALL_STACKS))
        return error_new("the %s sampler takes no call stacks; leave out -g, or use another sampler", type->name);
    if (!is_cpu_time(sampling->events) && !(type->capabilities & SAMPLER_TAKES_ANY_EVENT))
        return error_new("the %s sampler has only cpu-clock; leave out -e to use it", type->name);
    if (limit && sampling->frequency != FREQUENCY_MAX && sampling->frequency > limit)
        return error_new("a rate of %s Hz is too high for %s, whose limit is %s; lower -F, or give -F max",
                         text_count(sampling->frequency).text, type->frequency_limit.imposed_by,
                         text_count(limit).text);
    if (request->target->is_attached && !(type->capabilities & SAMPLER_ATTACHES_TO_ANY_PROCESS) &&
        !jvm_is_running_in(request->target->pid))
        return error_new(
            "the %s sampler can attach only to a JVM; start this program under hotasm, or use perf events or DTrace",
            type->name);
    return NULL;
}

static uint64_t frequency_for(const struct sampler_type *type, uint64_t wanted)
{
    return wanted <= type->frequency_limit.hertz ? wanted : MIN(wanted, type->highest_frequency);
}

static struct error *start(const struct sampler_type *type, const struct sampler_request *request,
                           struct sampler **sampler)
{
    struct target *target = request->target;
    if (target->is_attached)
        return type->open(request, sampler);
    if (type->prepare)
        TRY(type->prepare(request));
    TRY(target_hold(target, request->plan));
    struct error *error = type->open(request, sampler);
    if (error)
        target_close(target);
    return error;
}

struct error *sampler_open(const struct sampler_type *type, const struct sampler_request *request,
                           struct sampler **sampler)
{
    TRY(check_request(type, request));
    struct sampling sampling = *request->sampling;
    sampling.frequency = frequency_for(type, sampling.frequency);
    struct sampler_request settled = *request;
    settled.sampling = &sampling;
    sampling.without_look_ahead |= !(type->capabilities & SAMPLER_OFFERS_SNAPSHOTS);
    TRY(start(type, &settled, sampler));
    /* These read memory that changes while we wait for a core. The program has been forked, and keeps its settings. */
    if (sampling.with_stacks || !sampling.without_look_ahead)
        host_ask_for_quick_wakeups();
    if (!sampling.without_look_ahead)
        request->sink->ahead = ahead_tracker_new(request->sink->writer, request->sink->capture);
    if (!request->sampling->without_look_ahead)
        writer_add_property(request->sink->writer, "look-ahead", request->sink->ahead ? "on" : "no-registers");
    request->sink->sampler_names_kernel = type->capabilities & SAMPLER_NAMES_KERNEL_CODE;
    if (!(type->capabilities & SAMPLER_TAKES_ANY_EVENT)) {
        struct event_record event = {.name = sampling.events ? sampling.events : "cpu-clock",
                                     .flags = EVENT_IS_TIME,
                                     .frequency = sampling.frequency};
        writer_add(request->sink->writer, &(struct record){.type = RECORD_EVENT, .event = event});
    }
    return NULL;
}

bool sampler_tells_of_forks(const struct sampler *sampler)
{
    return sampler->type->capabilities & SAMPLER_TELLS_OF_FORKS;
}

uint64_t sampler_drain(struct sampler *sampler, uint64_t horizon)
{
    const struct sampler_type *type = sampler->type;
    type->drain(sampler, horizon);
    return type->delivered_until ? type->delivered_until(sampler, horizon) : horizon;
}
