/* What the rules for the runtime's and the kernel's time share: sums of that time, and what other findings have taken.
 */
#pragma once

#include "analyze/findings/search.h"
#include "profile/model/thread_role.h"

/* Returns the share of a kind or a part on the program's own threads, less what a finding has taken. */
double overhead_share(const struct finding_search *search, struct time_class row);

bool overhead_is_in(const struct finding_search *search, const struct time_piece *piece, struct time_class row);

/* Keeps a piece, and its instruction, from the rules that follow. */
void overhead_take(struct finding_search *search, const struct time_piece *piece);

/* Does so for all of a kind or a part, and returns its share. */
double overhead_take_all(struct finding_search *search, struct time_class row);

static inline struct time_class row_of_kind(enum time_kind kind)
{
    return (struct time_class){.kind = kind};
}

static inline struct time_class row_of_part(enum time_part part)
{
    return (struct time_class){.kind = time_parts[part].time, .part = part};
}

/*
 * A managed heap is touched for the first time by allocation, so its faults are an effect of whatever allocates. These
 * return the share of such faults, which is 0 if `cause`, the share of that, is too small to account for them.
 */
double heap_faults_share(const struct finding_search *search, double cause);
double heap_faults_take(struct finding_search *search, double cause);

/* Tells whether a JVM has had to collect again and again, and hardly uses memory outside its heap. */
bool keeps_filling_heap(const struct finding_search *search, double allocation);

/* Returns the samples of the innermost methods and functions that the globs match. */
struct tally innermost_tally(const struct report *report, const char *const *globs);

/* Does the same for whole functions, with all that they inlined. */
struct tally functions_tally(const struct report *report, const char *const *globs);

/* Returns the share of the selected CPU time that was in a kernel which could not be sampled, or 0. */
double hidden_kernel_share(const struct report *report);
