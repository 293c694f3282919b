/* Two threads report progress in members of one struct, or of two. */
#include "trial.h"

static _Alignas(128) volatile struct { /* held out */
    long read, written;
    char rest[240];
} stages[2];
static int writers_stage;

OPERATION reader(void)
{
    for (int i = 0; i < 10000; i++)
        stages[0].read += i; /* finding: false-sharing */
    return 0;
}

OPERATION writer(void)
{
    for (int i = 0, stage = writers_stage; i < 10000; i++)
        __atomic_store_n(&stages[stage].written, i, __ATOMIC_SEQ_CST); /* finding: false-sharing */
    return 0;
}

int main(int count, char **arguments)
{
    writers_stage = trial_is_mended(arguments);
    trial_beside(writer);
    return trial_run(arguments, reader, reader);
}
