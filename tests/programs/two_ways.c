/* Usage: two_ways SECONDS. Alternates between two chains of calls with frames of different sizes, many times a sample.
 */
#include "spin.h"

#include <stdlib.h>

#define WORK(bytes)                                                                                                    \
    volatile char frame[bytes];                                                                                        \
    for (int i = 0; i < 20000; i++)                                                                                    \
    frame[i % (bytes)] = (char)i

__attribute__((noipa)) static int left_leaf(void)
{
    WORK(512);
    return frame[0];
}

__attribute__((noipa)) static int right_leaf(void)
{
    WORK(16);
    return frame[0];
}

__attribute__((noipa)) static int left(void)
{
    WORK(16);
    return left_leaf() + frame[0];
}

__attribute__((noipa)) static int right(void)
{
    WORK(512);
    return right_leaf() + frame[0];
}

int main(int argc, char **argv)
{
    int sum = 0;
    while (thread_cpu_ns() < 1e9 * atof(argv[1]))
        for (int i = 0; i < 100; i++)
            sum += left() + right();
    return sum == 1;
}
