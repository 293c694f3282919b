/* Calls handlers through a table, in no order or grouped. */
#include "trial.h"

enum { COUNT = 100000 };
static unsigned char events[COUNT];

static long on_open(long x)
{
    return x + 1;
}

static long on_read(long x)
{
    return x ^ 5;
}

static long on_write(long x)
{
    return x - 3;
}

static long on_close(long x)
{
    return x | 2;
}

long (*handlers[])(long) = {on_open, on_read, on_write, on_close}; /* says: on_read */

OPERATION dispatch(void)
{
    long state = 0;
    for (int i = 0; i < COUNT; i++)
        state = handlers[events[i]](state); /* finding: megamorphic-call */
    return state;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < COUNT; i++)
        events[i] = trial_is_mended(arguments) ? i * 4 / COUNT : trial_random() % 4;
    return trial_run(arguments, dispatch, dispatch);
}
