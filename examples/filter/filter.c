/* Picks the low prices from a list, many times over. docs/guides/native-program.md makes it faster. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000000, ROUNDS = 600 };

__attribute__((noinline)) size_t pick_below(int limit, const int *prices, size_t count, int *picked)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        if (prices[i] < limit)
            picked[found++] = prices[i];
    }
    return found;
}

int main(void)
{
    static int prices[COUNT], picked[COUNT];
    size_t total = 0;

    for (size_t i = 0; i < COUNT; i++)
        prices[i] = rand() % 1000;
    for (int round = 0; round < ROUNDS; round++)
        total += pick_below(450 + round % 100, prices, COUNT, picked);
    printf("picked %zu prices\n", total);
    return 0;
}
