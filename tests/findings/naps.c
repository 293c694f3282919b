/* Sleeps before each job, or goes straight on. */
/* seconds: 0.6 */
/* record: -g */
/* says: sleep */
#include "trial.h"

#include <unistd.h>

OPERATION mended(void)
{
    unsigned long state = (unsigned long)trial_sink;
    for (int i = 0; i < 50000; i++)
        state = state * 31 + (state >> 7);
    return (long)state;
}

OPERATION slow(void)
{
    usleep(3000); /* finding: waiting */
    return mended();
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
