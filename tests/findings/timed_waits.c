/* Waits out a semaphore's timeout before each job, or only tries it. */
/* held out */
/* record: -g */
#include "trial.h"

#include <semaphore.h>

static sem_t orders;

OPERATION mended(void)
{
    unsigned long state = (unsigned long)sem_trywait(&orders);
    for (int i = 0; i < 200000; i++)
        state = state * 31 + (state >> 7);
    return (long)state;
}

OPERATION slow(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + 5000000) / 1000000000;
    until.tv_nsec = (until.tv_nsec + 5000000) % 1000000000;
    sem_timedwait(&orders, &until); /* finding: waiting */
    return mended() + 1;
}

int main(int count, char **arguments)
{
    return sem_init(&orders, 0, 0) || trial_run(arguments, slow, mended);
}
