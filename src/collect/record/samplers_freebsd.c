#include "collect/record/samplers.h"

#include "collect/sample/dtrace/dtrace_sampler.h"

const struct sampler_choice sampler_choices[] = {
    {.type = &dtrace_sampler, .is_automatic = true},
    {0},
};
