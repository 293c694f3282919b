/* Asks for its user's id with each item, or once. */
/* held out */
#include "trial.h"

#include <unistd.h>

OPERATION slow(void)
{
    unsigned long state = 1;
    for (int i = 0; i < 100000; i++)
        state = state * 31 + (state >> 7) + getuid(); /* finding: system-calls */
    return (long)state;
}

OPERATION mended(void)
{
    unsigned long state = 1, user = getuid();
    for (int i = 0; i < 100000; i++)
        state = state * 31 + (state >> 7) + user;
    return (long)state;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
