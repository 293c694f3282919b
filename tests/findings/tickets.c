/* Two threads draw numbers from one counter one by one, or in blocks. */
#include "trial.h"

static unsigned long next_ticket; /* held out */

static inline unsigned long draw(unsigned long count)
{
    unsigned long seen = __atomic_load_n(&next_ticket, __ATOMIC_RELAXED);   /* finding: true-sharing */
    while (!__sync_bool_compare_and_swap(&next_ticket, seen, seen + count)) /* finding: true-sharing */
        seen = __atomic_load_n(&next_ticket, __ATOMIC_RELAXED);
    return seen;
}

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 10000; i++)
        sum ^= (long)draw(1);
    return sum;
}

OPERATION mended(void)
{
    long sum = 0, first = (long)draw(10000);
    for (int i = 0; i < 10000; i++)
        sum ^= first + i;
    return sum;
}

int main(int count, char **arguments)
{
    trial_beside(trial_is_mended(arguments) ? mended : slow);
    return trial_run(arguments, slow, mended);
}
