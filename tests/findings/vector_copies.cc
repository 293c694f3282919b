/* Makes a vector for each turn, or reuses one. */
/* record: -g */
#include "trial.h"

#include <vector>

__attribute__((noinline)) static long use(std::vector<int> &values, int turn)
{
    values[turn & 7] = turn;
    return values[3];
}

OPERATION slow(void)
{
    long sum = 0;
    for (int turn = 0; turn < 1000; turn++) {
        std::vector<int> values(8); // finding: allocation
        sum += use(values, turn);
    }
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    std::vector<int> values(8);
    for (int turn = 0; turn < 1000; turn++)
        sum += use(values, turn);
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
