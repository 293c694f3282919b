/* Holds findings against what hardware events saw, and against the precision of the first event. */
#pragma once

#include "analyze/findings/search.h"

/*
 * Adds evidence to a finding that a rule has just made, and may change its certainty. One that the counters refute
 * loses its share, and leaves its instructions to the rules that follow.
 */
void counter_evidence_weigh(struct finding_search *search, struct finding *finding);
