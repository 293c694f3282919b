/* Counts keys in a large table, in no order or sorted. */
#include "trial.h"

enum { KEYS = 1 << 22, BINS = 1 << 24 };
static uint32_t keys[KEYS], bins[BINS]; /* says: bins */

OPERATION count_keys(void)
{
    for (int i = 0; i < KEYS; i++)
        bins[keys[i]]++; /* finding: scattered-access */
    return bins[7];
}

int main(int count, char **arguments)
{
    for (uint32_t i = 0; i < KEYS; i++)
        keys[i] = trial_is_mended(arguments) ? i * (BINS / KEYS) : trial_random() % BINS;
    return trial_run(arguments, count_keys, count_keys);
}
