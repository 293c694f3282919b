/* Evaluates a long polynomial in one chain, or at eight points at once. */
#include "trial.h"

enum { DEGREE = 2000, POINTS = 8 };
double coefficients[DEGREE], points[POINTS] = {0.9, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97};

OPERATION slow(void)
{
    double total = 0;
    for (int point = 0; point < POINTS; point++) {
        double value = 0;
        for (int i = 0; i < DEGREE; i++)
            value = value * points[point] + coefficients[i]; /* finding: dependency-chain */
        total += value;
    }
    return (long)total;
}

/* still true */
OPERATION mended(void)
{
    double values[POINTS] = {0}, total = 0;
    for (int i = 0; i < DEGREE; i++)
#pragma GCC unroll 8
        for (int point = 0; point < POINTS; point++)
            values[point] = values[point] * points[point] + coefficients[i];
    for (int point = 0; point < POINTS; point++)
        total += values[point];
    return (long)total;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < DEGREE; i++)
        coefficients[i] = 1;
    return trial_run(arguments, slow, mended);
}
