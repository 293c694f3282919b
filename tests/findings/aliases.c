/* Scales an array through pointers that may overlap, or that are known not to. */
#include "trial.h"

enum { COUNT = 2048 };
static float from[COUNT], to[COUNT];

__attribute__((noipa)) static void scale(float *out, const float *in)
{
    for (int i = 0; i < COUNT; i++) /* finding: not-vectorised */
        out[i] = in[i] * 3 + 1;     /* finding: not-vectorised */
}

__attribute__((noipa)) static void scale_apart(float *restrict out, const float *restrict in)
{
    for (int i = 0; i < COUNT; i++)
        out[i] = in[i] * 3 + 1;
}

OPERATION slow(void)
{
    for (int i = 0; i < 20; i++)
        scale(to, from);
    return 0;
}

OPERATION mended(void)
{
    for (int i = 0; i < 20; i++)
        scale_apart(to, from);
    return 0;
}

/* says: restrict */
int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
