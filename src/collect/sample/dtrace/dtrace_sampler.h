/* The sampler that has the dtrace command run dtrace_sample.d, and turns its lines into samples. */
#pragma once

#include "collect/sample/sampler.h"

extern const struct sampler_type dtrace_sampler;
