/* What the rules for code that is thrown away and for storms of traps share. */
#pragma once

#include "analyze/findings/tier_times.h"
#include "analyze/model/deoptimisations.h"
#include "base/text.h"
#include "profile/model/thread_role.h"

double share_of_role(const struct profile *profile, enum thread_role role);

double deoptimisations_span(const struct profile *profile, const struct deoptimisation_row *row);

/* Keeps two digits, since the rest is chance. */
struct short_text text_per_second(uint64_t count, double nanoseconds);

bool trap_lacks_reason(const struct deoptimisation_record *record);

const char *deoptimisation_reason(struct finding_search *search, const struct deoptimisation_record *record);

void finding_set_line(struct finding_search *search, struct finding *finding, const struct code *code,
                      struct frame frame);

/* The trap's own line is best, unless it is a library's. */
void finding_locate_at_trap(struct finding_search *search, struct finding *finding, const struct method_time *method,
                            const struct deoptimisation_record *trap);
