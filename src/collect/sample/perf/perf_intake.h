/*
 * Empties the rings. Copies of the stack fill a ring within milliseconds, so a thread of its own moves them to memory
 * while the recorder is busy, as it is when it reads a large file's symbols.
 */
#pragma once

#include "collect/sample/perf/perf_setup.h"

struct perf_intake;

/* The setup must outlive the result. */
NEVER_NULL struct perf_intake *perf_intake_start(struct perf_setup *setup);

/* Appends all of a ring's records, and returns where they are. `*may_have_overflowed` is set if the ring was full. */
struct bytes perf_intake_take(struct perf_intake *intake, size_t buffer_index, struct buffer *out,
                              bool *may_have_overflowed);

/* Tells whether a ring has been nearly full since it was last taken. */
bool perf_intake_has_been_full(struct perf_intake *intake, size_t buffer_index);

/* Rings may be added and closed between these two calls, in which the intake must not be used. */
void perf_intake_pause(struct perf_intake *intake);
void perf_intake_resume(struct perf_intake *intake);

void perf_intake_free(struct perf_intake *intake);
