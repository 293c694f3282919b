/* Adds up a matrix by columns, or by rows. */
#include "trial.h"

enum { SIZE = 3000 };
static int cells[SIZE][SIZE]; /* says: cells */

OPERATION slow(void)
{
    long sum = 0;
    for (int column = 0; column < SIZE; column++)
        for (int row = 0; row < SIZE; row++) /* finding: strided-access */
            sum += cells[row][column];       /* finding: strided-access */
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            sum += cells[row][column];
    return sum;
}

int main(int count, char **arguments)
{
    memset(cells, count, sizeof cells);
    return trial_run(arguments, slow, mended);
}
