/* The words that all views put around findings. They are not yet safe to print. */
#pragma once

#include "analyze/model/diff.h"
#include "base/buffer.h"

/* Appends a headline such as "Unpredictable branch at Orders.java:42 (likely)". */
void phrase_add_finding(struct buffer *out, const struct finding *finding);

/* Appends a sentence such as "Went: Unpredictable branch at Orders.java:42, which had 71%." */
void phrase_add_finding_change(struct buffer *out, const struct finding_change *change);

/* Appends that nothing was found, and what could not be looked for, as far as either is so. */
void phrase_add_findings_remark(struct buffer *out, const struct findings *findings);

/* These two append a phrase on what bounds a turn of a loop, if that is known. */
void phrase_add_chain(struct buffer *out, const struct hot_loop *loop);
void phrase_add_mca_bound(struct buffer *out, const struct hot_loop *loop);
