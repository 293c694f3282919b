/* Takes a large block from malloc for each job, or reuses one. */
/* seconds: 0.5 */
/* record: -F 3000 */
#include "trial.h"

#include <malloc.h>

enum { SIZE = 1 << 20 };

__attribute__((noinline)) static long fill(volatile char *block)
{
    for (size_t at = 0; at < SIZE; at += 1024)
        block[at] = 1; /* finding: page-faults */
    return block[0];
}

OPERATION slow(void)
{
    char *block = malloc(SIZE);
    long result = fill(block);
    free(block);
    return result;
}

OPERATION mended(void)
{
    static char block[SIZE];
    return fill(block);
}

int main(int count, char **arguments)
{
    /* Otherwise glibc learns to keep blocks of up to 32 MiB. */
    mallopt(M_MMAP_THRESHOLD, SIZE / 2);
    return trial_run(arguments, slow, mended);
}
