/* Short phrases that several views share. Each appends to `out`, and the result is not yet safe to print. */
#pragma once

#include "analyze/model/diff.h"
#include "analyze/model/region.h"
#include "base/buffer.h"

/* Appends as much of ", OSR at bci 2, compile id 644" as applies. */
void phrase_add_compilation(struct buffer *out, const struct code *code);

/* Appends as much of "File.java:12" as is known. */
void phrase_add_line(struct buffer *out, const char *file, uint32_t line);

/* Appends as much of "16 instructions, scalar, unrolled 4 times" as is known. */
void phrase_add_loop_shape(struct buffer *out, const struct hot_loop *loop);

/* Appends the texts of the instruction's notes, as in "array length, null check". */
void phrase_add_notes(struct buffer *out, const struct listed_instruction *listed);

/* Appends "HashMap::get" for "java.util.HashMap::get". In a chain of calls, the room is better spent on more callers.
 */
void phrase_add_short_method(struct buffer *out, const char *method, const struct code *code);

/* Appends as much of ", on the PMU cpu; no skid; scaled from 50% of the time" as applies. */
void phrase_add_counter(struct buffer *out, const struct profile_event *event);

/* Appends two hexadecimal digits for each byte. */
void phrase_add_hex(struct buffer *out, struct bytes bytes);

/* Appends a few sentences if wall time rose and the cost does not explain that, and else nothing. */
void phrase_add_wall_rise(struct buffer *out, const struct diff *diff);

/* Appends a sentence on what "the same instructions" does not cover. */
void phrase_add_uncompared(struct buffer *out, const struct diff_region *region);

/* Adds the method that waited, and for which lock or in which call. */
void phrase_add_wait(struct buffer *out, const struct wait_row *row);
