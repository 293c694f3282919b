/* Finds the time in which all threads were blocked at once. A busier machine does not add to that. */
#pragma once

#include "base/vector.h"
#include "recording/time_slices.h"

struct busy_edge {
    uint64_t time;
    int64_t threads; /* So many more threads are alive from then on. */
    double load;     /* And so many more run or wait for a CPU, on average. */
};

/* All zeros is empty. */
struct busy_periods {
    VECTOR(struct busy_edge) edges;
};

/* Takes a slice that is not empty, of any thread and in any order. */
void busy_periods_add(struct busy_periods *periods, const struct time_slice *slice);

/* Returns that time, and frees the periods. Threads whose slices mix states are taken to have been busy by turns. */
uint64_t busy_periods_finish(struct busy_periods *periods);
