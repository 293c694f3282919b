/* Runs operations through a jump table, in no order or grouped. */
#include "trial.h"

enum { COUNT = 200000 };
static unsigned char program[COUNT];

OPERATION run(void)
{
    long a = 1, b = 2, c = 3;
    for (int i = 0; i < COUNT; i++) {
        switch (program[i]) { /* finding: unpredictable-branch */
        case 0:
            a += i;
            break;
        case 1:
            b ^= i;
            break;
        case 2:
            c += a;
            break;
        case 3:
            a -= b;
            break;
        case 4:
            b += 5;
            break;
        case 5:
            c ^= b;
            break;
        case 6:
            a |= 8;
            break;
        }
    }
    return a + b + c;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < COUNT; i++)
        program[i] = trial_is_mended(arguments) ? i * 7 / COUNT : trial_random() % 7;
    return trial_run(arguments, run, run);
}
