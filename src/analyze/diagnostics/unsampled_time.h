/* Holds the samples against the CPU time that the run used. */
#pragma once

#include "profile/model/profile.h"
#include "recording/unreached_time.h"

/* A kernel that cannot be sampled needs this share for a finding, since its time is not all for one cause. */
#define SMALLEST_HIDDEN_SHARE 0.3

uint64_t flags_of_all_events(const struct profile *profile);

/* Tells whether a window, --from or --to leaves a part of the run's time out. */
bool is_partly_selected(const struct profile *profile);

/* Returns the time during which samples were taken, which leaves a --delay out. */
uint64_t recorded_duration(const struct profile *profile);

/* Returns the CPU time that no sample stands for, or a negative number if that cannot be told. */
double unsampled_time(const struct profile *profile);

/* Returns the kernel's share of the CPU time, or a negative number if the kernel was sampled or that cannot be told. */
double unsampled_kernel_share(const struct profile *profile);

/* The CPU time of the selected windows and times, in parts. Each is 0 if it cannot be told. */
struct selected_cpu_time {
    double sampled;
    double in_kernel; /* The event leaves this out. */
    double unreached; /* This was in processes or threads that the sampler is known to have missed. */
    double unexplained;
};

struct selected_cpu_time selected_cpu_time_of(const struct profile *profile);

/* If a notable part of the CPU time has no samples, this appends how much and why, and returns true. */
bool unsampled_time_explain(const struct profile *profile, struct buffer *out);
