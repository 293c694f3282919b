/* Holds the samples against the CPU time that the run used. */
#pragma once

#include "profile/model/profile.h"
#include "recording/unreached_time.h"

uint64_t flags_of_all_events(const struct profile *profile);

/* Returns the CPU time that no sample stands for, or a negative number if that cannot be told. */
double unsampled_time(const struct profile *profile);

/* Returns the kernel's share of the CPU time, or a negative number if the kernel was sampled or that cannot be told. */
double unsampled_kernel_share(const struct profile *profile);

/* If a notable part of the CPU time has no samples, this appends how much and why, and returns true. */
bool unsampled_time_explain(const struct profile *profile, struct buffer *out);
