/* The sampler that uses Linux's perf events. It merges the CPUs' rings by time and delivers what they hold. */
#pragma once

#include "collect/sample/sampler.h"

extern const struct sampler_type perf_sampler;
