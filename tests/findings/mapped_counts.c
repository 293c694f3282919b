/* Counts in a table that is mapped anew for each job, or cleared. */
/* held out */
#include "trial.h"

#include <sys/mman.h>

enum { SLOTS = 1 << 17, SIZE = SLOTS * sizeof(int) };

__attribute__((noinline)) static long count_some(int *table)
{
    for (int i = 0; i < 500; i++)
        table[trial_random() % SLOTS]++; /* finding: page-faults */
    return table[0];
}

OPERATION slow(void)
{
    int *table = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long result = count_some(table);
    munmap(table, SIZE);
    return result;
}

OPERATION mended(void)
{
    static int table[SLOTS];
    return count_some(memset(table, 0, SIZE));
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
