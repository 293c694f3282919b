#include "analyze/summaries/statistics.h"

#include "base/memory.h"

#include <math.h>

/* Beyond this many degrees of freedom, t is as good as normal. */
#define NEARLY_NORMAL 1e5

enum { FRACTION_TERMS = 300, BISECTIONS = 40 };

/*
 * Returns the regularised incomplete beta function, by its continued fraction (DLMF 8.17.22), from the last term back.
 */
static double incomplete_beta(double x, double a, double b)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double tail = 0;
    for (int term = MIN(FRACTION_TERMS, 30 + (int)(4 * sqrt(MAX(a, b)))); term > 0; term--) {
        double m = floor(term / 2.0);
        double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        tail = top * x / ((a + term - 1) * (a + term)) / (1 + tail);
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / a / (1 + tail);
}

static double chance_beyond(double t, double freedom)
{
    return freedom > NEARLY_NORMAL ? erfc(t / sqrt(2)) : incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double student_t(double chance, double freedom)
{
    double low = log(0.01), high = log(1e12);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(chance_beyond(exp(middle), freedom) > chance ? &low : &high) = middle;
    }
    return exp(high);
}

struct ratio_interval ratio_interval(struct estimate before, struct estimate after, double chance)
{
    double variance = before.variance + after.variance;
    double variance_error =
        before.variance * before.variance / before.freedom + after.variance * after.variance / after.freedom;
    double t = student_t(chance, variance_error > 0 ? variance * variance / variance_error : INFINITY), t2 = t * t;
    /*
     * The interval has each ratio r for which (after - r * before)^2 <= t^2 * (that difference's variance). That is:
     *     a * r^2 - 2 * b * r + c <= 0
     */
    double a = before.mean * before.mean - t2 * before.variance, b = before.mean * after.mean;
    double c = after.mean * after.mean - t2 * after.variance, root = sqrt(MAX(b * b - a * c, 0));
    struct ratio_interval interval = {.low = c > 0 && b + root > 0 ? c / (b + root) : 0,
                                      .high = a > 0 ? (b + root) / a : INFINITY};
    interval.excludes_one = pow(after.mean - before.mean, 2) > t2 * variance;
    return interval;
}
