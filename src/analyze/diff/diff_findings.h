/* Tells which findings went and which came, between the two sides' median runs. */
#pragma once

#include "analyze/model/diff.h"

/* The sides must have their reports. */
void diff_findings_add(struct diff *diff);
