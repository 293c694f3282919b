/* Reads cells through an accessor in another file, or through one that the compiler can see. */
/* flags: other_file_cells.c */
/* says: -flto */
#include "trial.h"

enum { COUNT = 4096 };
static int cells[COUNT];

int cell_at(const int *all, int index);

static inline int own_cell_at(const int *all, int index)
{
    return all[index];
}

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += cell_at(cells, i); /* finding: not-inlined */
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += own_cell_at(cells, i);
    return sum;
}

int main(int count, char **arguments)
{
    cells[count] = count;
    return trial_run(arguments, slow, mended);
}
