/* The sampler that needs no privilege, because an agent inside the program takes the samples. */
#pragma once

#include "collect/sample/sampler.h"

extern const struct sampler_type timer_sampler;
