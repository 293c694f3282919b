/* Wraps angles with fmod, or by subtracting. */
#include "trial.h"

#include <math.h> /* flags: -lm */

static volatile double step = 0.37; /* held out */

OPERATION slow(void)
{
    double sum = 0, each = step;
    for (int i = 0; i < 10000; i++)
        sum += fmod(i * each, 6.283); /* finding: division */
    return (long)sum;
}

OPERATION mended(void)
{
    double sum = 0, angle = 0, each = step;
    for (int i = 0; i < 10000; i++) {
        sum += angle;
        angle += angle + each < 6.283 ? each : each - 6.283;
    }
    return (long)sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
