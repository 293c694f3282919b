/* Short phrases for what look-ahead saw. Each appends to `out`, and the result is not yet safe to print. */
#pragma once

#include "analyze/model/diff.h"
#include "base/buffer.h"

/* Appends what is notable, such as "taken 48%, unpredictable" or "stride 4, over 16 KiB", but for targets. */
void phrase_add_observed(struct buffer *out, const struct observed *observed);

enum { OBSERVED_DETAIL_COUNT = 3 };

/* Appends one of the longer remarks, if the instruction has it: its targets, its receivers, or a line that it shares.
 */
void phrase_add_observed_detail(struct buffer *out, const struct observed *observed, const struct code *code,
                                size_t number);

/* Appends as much of "1,000 turns an entry; 2.1 ns a turn; paths: 75% of 12 instructions" as is known and notable. */
void phrase_add_observed_loop(struct buffer *out, const struct observed_loop *observed, uint32_t instruction_count);

/* Appends "9,140 instructions, 2,011 loads, 512 stores and 1,200 branches". */
void phrase_add_work(struct buffer *out, struct work_sums work);

/* Appends a sentence on the work of an operation on each side, if both are known. */
void phrase_add_work_change(struct buffer *out, const struct diff *diff);

/* Formats an estimate with no more digits than it deserves. */
void phrase_add_estimate(struct buffer *out, double estimate);
