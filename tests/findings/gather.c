/* Reads records through pointers that are shuffled, or in order. */
#include "trial.h"

enum { COUNT = 1 << 20 }; /* held out */
static struct record {
    long amount, other[5];
} records[COUNT], *order[COUNT];

OPERATION total(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += order[i]->amount; /* finding: scattered-access */
    return sum;
}

int main(int count, char **arguments)
{
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t other = trial_is_mended(arguments) ? i : trial_random() % (i + 1);
        order[i] = order[other];
        order[other] = &records[i];
        records[i].amount = i;
    }
    return trial_run(arguments, total, total);
}
