/* Tells numbers from words with stoi, or with strtol. */
/* held out */
/* record: -g */
#include "trial.h"

#include <stdexcept>
#include <string>

static const std::string words[] = {"12", "of", "345", "the"};

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        try {
            sum += std::stoi(words[i & 3]); // finding: exceptions
        } catch (const std::invalid_argument &) {
        }
    }
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += strtol(words[i & 3].c_str(), NULL, 10);
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
