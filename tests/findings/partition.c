/* Parts values that come in no order with a branch, or without one. */
#include "trial.h"

enum { COUNT = 200000 };
static int values[COUNT], small[COUNT];

OPERATION slow(void)
{
    long kept = 0;
    for (int i = 0; i < COUNT; i++)
        if (values[i] < 500) /* finding: unpredictable-branch */
            small[kept++] = values[i];
    return kept + small[7];
}

OPERATION mended(void)
{
    long kept = 0;
    for (int i = 0; i < COUNT; i++) {
        small[kept] = values[i];
        kept += values[i] < 500;
    }
    return kept + small[7];
}

int main(int count, char **arguments)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = trial_random() % 1000;
    return trial_run(arguments, slow, mended);
}
