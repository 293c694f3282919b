/* The samplers that this platform has, and the choice among them. The table is in each platform's file. */
#pragma once

#include "collect/sample/sampler.h"

/* --sampler accepts these names on every platform, so that it can say which ones this platform lacks. */
#define SAMPLER_NAMES "auto|perf|timer|dtrace"

struct sampler_choice {
    const struct sampler_type *type;
    bool is_automatic; /* A sampler without this runs only when it is asked for by name. */
};

/* The best sampler comes first, and a row of zeros ends the table. */
extern const struct sampler_choice sampler_choices[];

/* Calls sampler_open with the kind that was asked for, or for "auto", with each in turn until one works. */
struct error *samplers_open_chosen(const struct sampler_request *request, struct sampler **sampler);
