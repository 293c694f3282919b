/* Looks up absent keys with at(), or with find(). */
/* record: -g */
#include "trial.h"

#include <map>
#include <stdexcept>

static std::map<int, int> prices = {{1, 10}, {2, 20}, {4, 40}};

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        try {
            sum += prices.at(i & 7); // finding: exceptions
        } catch (const std::out_of_range &) {
        }
    }
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        auto found = prices.find(i & 7);
        sum += found == prices.end() ? 0 : found->second;
    }
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
