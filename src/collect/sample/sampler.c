#include "collect/sample/sampler.h"

#include "base/text.h"

#include <errno.h>

static struct error *try_type(const struct sampler_type *type, const struct sampler_request *request,
                              struct sampler **sampler)
{
    struct target *target = request->target;
    if (request->sampling->with_stacks && !text_equal(type->name, "perf"))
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
    for (const struct sampler_choice *choice = sampler_choices; choice->type; choice++) {
        if (text_equal(wanted, "auto") ? !choice->is_automatic : !text_equal(wanted, choice->type->name))
            continue;
        AUTO_POINTER(error_free) struct error *failure = try_type(choice->type, request, sampler);
        if (!failure) {
            writer_add_property(request->sink->writer, "sampler", choice->type->name);
            if (refusal)
                writer_add_property(request->sink->writer, "sampler-reason", refusal->message);
            return NULL;
        }
        /* Only a refusal by the system is worth another try, and not a mistake of the user's. */
        if (!refusal && (!failure->number || failure->number == ENOENT))
            return TAKE(failure);
        refusal = refusal ? error_advice(refusal, "and %s", failure->message) : TAKE(failure);
    }
    return refusal ? TAKE(refusal)
                   : error_new("this system has no %s sampler; leave out --sampler, to use %s", wanted,
                               sampler_choices->type->name);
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
