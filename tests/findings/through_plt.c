/* Classifies characters by a function of the C library, which is reached through the PLT, or by a comparison. */
/* flags: -fno-builtin */
/* says: PLT */
#include "trial.h"

enum { COUNT = 4096 };
static char text[COUNT];

int isdigit(int character);

OPERATION slow(void)
{
    long digits = 0;
    for (int i = 0; i < COUNT; i++)
        digits += isdigit(text[i]) != 0; /* finding: not-inlined */
    return digits;
}

OPERATION mended(void)
{
    long digits = 0;
    for (int i = 0; i < COUNT; i++)
        digits += text[i] >= '0' && text[i] <= '9';
    return digits;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < COUNT; i++)
        text[i] = (char)(trial_random() % 128);
    return trial_run(arguments, slow, mended);
}
