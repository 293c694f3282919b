/* The words that all views put around findings. They are not yet safe to print. */
#pragma once

#include "analyze/model/finding.h"
#include "base/buffer.h"

/* Appends a headline such as "Unpredictable branch at Orders.java:42 (likely)". */
void phrase_add_finding(struct buffer *out, const struct finding *finding);

/* Returns sentences that say that nothing was found, or what could not be looked for, or else NULL. */
const char *findings_remark(const struct findings *findings);
