#include "collect/record/samplers.h"

#include "collect/sample/dtrace/dtrace_sampler.h"
#include "collect/sample/perf/perf_sampler.h"
#include "collect/sample/timer/timer_sampler.h"

const struct sampler_choice sampler_choices[] = {
    {.type = &perf_sampler, .is_automatic = true},
    {.type = &timer_sampler, .is_automatic = true},
    {.type = &dtrace_sampler},
    {0},
};
