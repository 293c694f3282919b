/* A fixed amount of work: 30% in minor, times the second argument, and 70% in major. The first is the count of
 * operations. */
#include <hotasm.h>
#include <stdlib.h>

static inline unsigned long churn(unsigned long value, long turns)
{
    for (long i = 0; i < turns; i++)
        value = value * 6364136223846793005UL + (value >> 33);
    return value;
}

__attribute__((noipa)) unsigned long minor(unsigned long value, long turns)
{
    return churn(value, turns);
}

__attribute__((noipa)) unsigned long major(unsigned long value, long turns)
{
    return churn(value + 1, turns);
}

int main(int count, char **words)
{
    long operations = atol(words[1]);
    double slowdown = atof(words[2]);
    unsigned long value = 1;
    /* With a third argument, it marks its work. */
    if (count > 3)
        hotasm_begin("work");
    for (long i = 0; i < operations; i++)
        value = major(minor(value, (long)(3000 * slowdown)), 7000);
    if (count > 3)
        hotasm_end_ops("work", (unsigned long)operations);
    return value == 42;
}
