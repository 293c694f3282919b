/* Usage: misses branch|cache SECONDS. Spends that much CPU time on a branch without a pattern, or on scattered loads.
 */
#include "spin.h"

#include <stdlib.h>

enum { VALUES = 200000, RECORDS = 1 << 20 };

static int values[VALUES], small[VALUES];
static struct record {
    long amount, other[5];
} records[RECORDS], *order[RECORDS];

__attribute__((noipa)) static long part(void)
{
    long kept = 0;
    for (int i = 0; i < VALUES; i++)
        if (values[i] < 500)
            small[kept++] = values[i];
    return kept + small[7];
}

__attribute__((noipa)) static long gather(void)
{
    long sum = 0;
    for (int i = 0; i < RECORDS; i++)
        sum += order[i]->amount;
    return sum;
}

int main(int argc, char **argv)
{
    int gathers = *argv[1] == 'c';
    for (int i = 0; i < VALUES; i++)
        values[i] = rand() % 1000;
    for (int i = 0; gathers && i < RECORDS; i++) {
        int other = rand() % (i + 1);
        order[i] = order[other];
        order[other] = &records[i];
        records[i].amount = i;
    }
    static volatile long sink;
    for (double end = (double)thread_cpu_ns() + 1e9 * atof(argv[2]); (double)thread_cpu_ns() < end;)
        for (int i = 0; i < 4; i++)
            sink += gathers ? gather() : part();
    return 0;
}
