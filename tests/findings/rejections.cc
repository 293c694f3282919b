/* Rejects odd values by throwing, or by returning. */
/* seconds: 0.5 */
/* record: -g -F 3000 */
#include "trial.h"

#include <stdexcept>

__attribute__((noinline)) static int halve(int value)
{
    if (value & 1)
        throw std::invalid_argument("odd"); // finding: exceptions
    return value / 2;
}

__attribute__((noinline)) static int try_to_halve(int value)
{
    return value & 1 ? -1 : value / 2;
}

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        try {
            sum += halve(i);
        } catch (const std::invalid_argument &) {
            sum--;
        }
    }
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += try_to_halve(i);
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
