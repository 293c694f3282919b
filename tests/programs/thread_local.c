/* Takes a branch on every fourth turn, by a variable of its thread. Usage: thread_local SECONDS. */
#include <stdlib.h>
#include <time.h>

static __thread volatile unsigned turns;
static volatile unsigned sink;

__attribute__((noinline)) static void count_turns(void)
{
    for (int i = 0; i < 1000000; i++)
        if (turns++ % 4 == 0)
            sink = (unsigned)i;
}

int main(int count, char **arguments)
{
    while ((double)clock() / CLOCKS_PER_SEC < atof(arguments[1]))
        count_turns();
    return 0;
}
