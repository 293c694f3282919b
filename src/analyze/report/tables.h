/* The report's tables. Each has every sample exactly once. */
#pragma once

#include "analyze/code/study.h"
#include "analyze/report/report.h"

/* `rows` is an index that lives across the calls. */
void tables_add(struct report *report, struct map *rows, const struct study *study);
void tables_sort(struct report *report);

void tallies_add(struct tally *sums, const struct tally *more, size_t event_count);

bool tallies_have_any(const struct tally *tally, size_t event_count);

/* Orders the hotter first: by the first event's weight, then by the next. */
int tallies_compare(const struct tally *a, const struct tally *b, size_t event_count);
