#include "collect/record/samplers.h"

#include "base/text.h"

#include <errno.h>

struct error *samplers_open_chosen(const struct sampler_request *request, struct sampler **sampler)
{
    const char *wanted = request->sampling->sampler;
    AUTO_POINTER(error_free) struct error *refusal = NULL;
    for (const struct sampler_choice *choice = sampler_choices; choice->type; choice++) {
        if (text_equal(wanted, "auto") ? !choice->is_automatic : !text_equal(wanted, choice->type->name))
            continue;
        AUTO_POINTER(error_free) struct error *failure = sampler_open(choice->type, request, sampler);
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
