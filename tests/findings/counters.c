/* Two threads count side by side, or a cache line apart. */
#include "trial.h"

static _Alignas(256) long counts[64]; /* says: counts */
static int other_slot;

OPERATION count_in(int slot)
{
    for (int i = 0; i < 10000; i++)
        __atomic_fetch_add(&counts[slot], 1, __ATOMIC_RELAXED); /* finding: false-sharing */
    return 0;
}

OPERATION own(void)
{
    return count_in(0);
}

OPERATION other(void)
{
    return count_in(other_slot);
}

int main(int count, char **arguments)
{
    other_slot = trial_is_mended(arguments) ? 32 : 1;
    trial_beside(other);
    return trial_run(arguments, own, own);
}
