/* Four threads draw from rand(), which takes a lock, or from their own states. */
/* held out */
/* record: -g */
#include "trial.h"

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += rand(); /* finding: lock-contention */
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    unsigned state = 1;
    for (int i = 0; i < 10000; i++)
        sum += rand_r(&state);
    return sum;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < 3; i++)
        trial_beside(trial_is_mended(arguments) ? mended : slow);
    return trial_run(arguments, slow, mended);
}
