/* Gives a buffer's pages back to the kernel after each job, or keeps them. */
/* record: -g */
#include "trial.h"

#include <sys/mman.h>

enum { SIZE = 1 << 20 };

static char *buffer;

OPERATION mended(void)
{
    memset(buffer, (int)trial_sink, SIZE); /* finding: page-faults */
    return buffer[SIZE / 2];
}

OPERATION slow(void)
{
    madvise(buffer, SIZE, MADV_DONTNEED);
    return mended() + 1;
}

int main(int count, char **arguments)
{
    buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial_run(arguments, slow, mended);
}
