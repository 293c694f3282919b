/* Decodes numbers of varying length, or of one length. */
#include "trial.h"

enum { COUNT = 100000 }; /* held out */
static unsigned char encoded[4 * COUNT];

OPERATION decode(void)
{
    const unsigned char *at = encoded;
    long sum = 0;
    for (int i = 0; i < COUNT; i++) {
        long value = *at & 127;
        while (*at++ & 128) /* finding: unpredictable-branch */
            value = value << 7 | (*at & 127);
        sum += value;
    }
    return sum;
}

int main(int count, char **arguments)
{
    unsigned char *at = encoded;
    for (int i = 0; i < COUNT; i++) {
        for (int more = trial_is_mended(arguments) ? 1 : trial_random() % 3; more; more--)
            *at++ = 129;
        *at++ = 1;
    }
    return trial_run(arguments, decode, decode);
}
