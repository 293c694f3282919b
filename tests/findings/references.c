/* Two threads take and drop references to one object, or each to its own. */
#include "trial.h"

static long shared_references; /* says: shared_references */
static _Thread_local long own_references;

OPERATION slow(void)
{
    for (int i = 0; i < 10000; i++) {
        __atomic_fetch_add(&shared_references, 1, __ATOMIC_RELAXED); /* finding: true-sharing */
        __atomic_fetch_sub(&shared_references, 1, __ATOMIC_RELEASE); /* finding: true-sharing */
    }
    return 0;
}

OPERATION mended(void)
{
    for (int i = 0; i < 10000; i++) {
        __atomic_fetch_add(&own_references, 1, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&own_references, 1, __ATOMIC_RELEASE);
    }
    return 0;
}

int main(int count, char **arguments)
{
    trial_beside(trial_is_mended(arguments) ? mended : slow);
    return trial_run(arguments, slow, mended);
}
