#include "collect/sampler.h"

#include "base/text.h"

#include <errno.h>

static const struct sampler_type *const types[] = {&perf_sampler, &timer_sampler, &dtrace_sampler};

static struct error *try_type(const struct sampler_type *type, const struct sampler_request *request,
                              struct sampler **sampler)
{
    struct target *target = request->target;
    if (request->sampling->with_stacks && type != &perf_sampler)
        return error_new("the %s sampler takes no call stacks; leave out -g, or use perf events", type->name);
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

struct error *sampler_open(const struct sampler_request *request, struct sampler **sampler)
{
    const char *wanted = request->sampling->sampler;
    AUTO_POINTER(error_free) struct error *refusal = NULL;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        /* DTrace needs root, so it runs only when it is asked for. */
        if (text_equal(wanted, "auto") ? types[i] == &dtrace_sampler : !text_equal(wanted, types[i]->name))
            continue;
        AUTO_POINTER(error_free) struct error *failure = try_type(types[i], request, sampler);
        if (!failure) {
            writer_add_property(request->sink->writer, "sampler", types[i]->name);
            if (refusal)
                writer_add_property(request->sink->writer, "sampler-reason", refusal->message);
            return NULL;
        }
        /* Only a refusal by the system is worth another try, and not a mistake of the user's. */
        if (!refusal && (!failure->number || failure->number == ENOENT))
            return TAKE(failure);
        refusal = refusal ? error_advice(refusal, "and %s", failure->message) : TAKE(failure);
    }
    return refusal ? TAKE(refusal) : error_new("this hotasm has no %s sampler; leave out --sampler", wanted);
}

void sink_add_sample(const struct sample_sink *sink, const struct sample *sample)
{
    if (sample->time >= sink->from && sample->time < sink->until)
        capture_sample(sink->capture, sample);
}

void sink_add_loss(const struct sample_sink *sink, struct loss_record loss)
{
    if (loss.time >= sink->from && (loss.count || loss.duration))
        writer_add(sink->writer, &(struct record){RECORD_LOSS, .loss = loss});
}
