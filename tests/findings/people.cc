/* Copies each person, with a constructor that the compiler files under its class, or refers to them. */
#include "trial.h"

#include <string>
#include <vector>

struct Person {
    std::string name, city;
};

static std::vector<Person> people(1000, {"Johann Sebastian Bach junior", "Frankfurt am Main, Hessen"});

OPERATION slow(void)
{
    long count = 0;
    for (auto person : people) // finding: allocation
        count += person.name.size() > person.city.size();
    return count;
}

OPERATION mended(void)
{
    long count = 0;
    for (const auto &person : people)
        count += person.name.size() > person.city.size();
    return count;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
