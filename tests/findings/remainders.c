/* Wraps a position round a ring with a remainder, or with a comparison. */
#include "trial.h"

static volatile unsigned long ring_size = 1000003;

OPERATION slow(void)
{
    unsigned long size = ring_size, position = 0;
    for (int i = 0; i < 100000; i++)
        position = (position + 17) % size; /* finding: division */
    return (long)position;
}

OPERATION mended(void)
{
    unsigned long size = ring_size, position = 0;
    for (int i = 0; i < 100000; i++) {
        position += 17;
        position -= position >= size ? size : 0;
    }
    return (long)position;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
