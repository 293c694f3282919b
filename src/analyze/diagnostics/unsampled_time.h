/* Holds the samples against the CPU time that the run used. */
#pragma once

#include "profile/model/profile.h"

/* Below this, the difference between CPU time and samples is the part of a period that each thread ends with. */
#define NOTABLE_UNSAMPLED_SHARE 0.05

uint64_t flags_of_all_events(const struct profile *profile);

/* Returns the CPU time that no sample stands for, or a negative number if that cannot be told. */
double unsampled_time(const struct profile *profile);

/* Returns the kernel's share of the CPU time, or a negative number if the kernel was sampled or that cannot be told. */
double unsampled_kernel_share(const struct profile *profile);
