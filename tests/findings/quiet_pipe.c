/* Waits out a timeout on a quiet pipe before each job, or only looks. */
/* record: -g */
/* says: poll */
#include "trial.h"

#include <poll.h>
#include <unistd.h>

static int ends[2];

__attribute__((noinline)) static long work(int timeout)
{
    unsigned long state = (unsigned long)poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, timeout); /* finding: waiting */
    for (int i = 0; i < 200000; i++)
        state = state * 31 + (state >> 7) + 1;
    return (long)state;
}

OPERATION slow(void)
{
    return work(10);
}

OPERATION mended(void)
{
    return work(0);
}

int main(int count, char **arguments)
{
    return pipe(ends) || trial_run(arguments, slow, mended);
}
