/* Says what is unknown, lost, guessed or degraded in a report: how much, why, and what to do. */
#pragma once

#include "analyze/report/report.h"

void diagnostics_add(struct report *report);

/* The rest is shared by the diagnostics' own files. */

void report_diagnose(struct report *report, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* "12.3% (1,234 samples)", of the first event that has any. */
const char *report_amount(const struct report *report, const struct tally *tally);

const char *quoted_list(struct arena *arena, const name_vector *names);

void check_losses(struct report *report);
void check_unsampled_time(struct report *report);
void check_sampler(struct report *report);
void check_missing_code(struct report *report);
void check_guesses(struct report *report);
void check_debug_info(struct report *report);
void check_coarse_lines(struct report *report);
void check_warm_up(struct report *report);
