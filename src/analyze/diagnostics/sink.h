/* Where checks put their diagnostics, and phrases that many of their messages share. */
#pragma once

#include "analyze/model/report.h"

struct diagnostic_sink {
    diagnostic_vector *found;
    struct arena *arena; /* It holds the messages. */
};

void diagnose(struct diagnostic_sink *sink, enum diagnostic_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Returns "12.3% (1,234 samples)", of the first event that has any. */
NEVER_NULL const char *describe_amount(struct arena *arena, const struct report *report, const struct tally *tally);

/* Tells whether another tool took the samples, so that hotasm's own options are no advice. */
bool was_imported(const struct profile *profile);

/* Tells whether a diagnostic of this kind was raised while recording. It then knows the cause better than a check. */
bool was_recorded(const struct profile *profile, enum diagnostic_kind kind);

/* Tells the same of one cause among several of a kind, by its words in diagnostic_kinds.h. */
bool was_recorded_saying(const struct profile *profile, const char *first_words);

/* Returns the names in quotes, with commas between them. */
NEVER_NULL const char *quoted_list(struct arena *arena, const name_vector *names);
