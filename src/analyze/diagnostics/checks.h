/* The checks that recording/diagnostic_kinds.h names. Each reads a finished report, and raises what applies. */
#pragma once

#include "analyze/diagnostics/sink.h"

typedef void diagnostic_check(const struct report *report, struct diagnostic_sink *sink);

/* These are in recording_checks.c. */
diagnostic_check check_truncation, check_damage, check_marks, check_hot_regions;

/* These are in sample_count_checks.c. */
diagnostic_check check_few_samples, check_no_samples;

/* These are in sampling_checks.c. */
diagnostic_check check_unsampled_time, check_unsampled_kernel, check_losses, check_sampler;

/* These are in counter_checks.c. */
diagnostic_check check_silent_events, check_counts, check_running_time, check_precision;

/* Tells whether check_silent_events explains why an event has no samples. */
bool is_silent_event(const struct profile *profile, const struct profile_event *event);

/* These are in code_checks.c. */
diagnostic_check check_warm_up, check_source_dates, check_guesses, check_decoder, check_interpreted_methods;

/* These are in missing_code_checks.c, line_checks.c and stack_checks.c. */
diagnostic_check check_missing_code, check_debug_info, check_stacks;

/* These are in wait_checks.c. */
diagnostic_check check_starving, check_coarse_times, check_waits;

/* This is in look_ahead_checks.c. */
diagnostic_check check_look_ahead;

/* Says why --window, --thread, --from or --to leaves nothing. */
void explain_empty_selection(const struct report *report, struct diagnostic_sink *sink);
