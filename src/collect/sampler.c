#include "collect/sampler.h"

#include "base/text.h"

static const struct sampler_type *const types[] = {&perf_sampler};

struct error *sampler_open(const struct sampling *sampling, pid_t pid, struct sample_sink *sink,
                           struct sampler **sampler)
{
    struct error *error = NULL;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!text_equal(sampling->sampler, "auto") && !text_equal(sampling->sampler, types[i]->name))
            continue;
        struct error *failure = types[i]->open(sampling, pid, sink, sampler);
        if (!failure) {
            writer_add_property(sink->writer, "sampler", types[i]->name);
            error_free(error);
            return NULL;
        }
        error = error_first(error, failure);
    }
    return error ? error : error_new("this hotasm has no %s sampler; use --sampler perf", sampling->sampler);
}
