/* Goes through a large std::map, whose filling has used up most of look-ahead's budget, or through a vector. */
/* record: -g */
/* seconds: 4 */
#include "trial.h"

#include <map>
#include <vector>

static std::map<uint32_t, long> tree;
static std::vector<std::pair<uint32_t, long>> pairs;

OPERATION slow(void)
{
    long sum = 0;
    for (const auto &entry : tree) // finding: pointer-chasing
        sum += entry.second;
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (const auto &entry : pairs)
        sum += entry.second;
    return sum;
}

int main(int count, char **arguments)
{
    for (long i = 0; i < 500000; i++)
        if (trial_is_mended(arguments))
            pairs.emplace_back(trial_random(), i);
        else
            tree[trial_random()] = i;
    return trial_run(arguments, slow, mended);
}
