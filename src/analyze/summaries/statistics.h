/* Computes Student's t, and confidence intervals for the ratio of two means. */
#pragma once

#include <stdbool.h>

/* Returns the t that is exceeded, to one side or the other, with this chance. `freedom` may be INFINITY. */
double student_t(double chance, double freedom);

struct estimate {
    double mean, variance; /* The variance is that of the mean. */
    double freedom;        /* These are the degrees of freedom of that variance. */
};

struct ratio_interval {
    double low, high; /* `high` is INFINITY where the divisor may be 0. */
    bool excludes_one;
};

/*
 * Returns the interval for after / before, which misses the true ratio with this chance. It uses Fieller's theorem,
 * with Welch's degrees of freedom.
 */
struct ratio_interval ratio_interval(struct estimate before, struct estimate after, double chance);
