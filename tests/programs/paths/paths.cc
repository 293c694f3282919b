// Usage: paths DEPTH ROUNDS. This is paths.c in C++. Each leaf throws and catches, so it runs in the unwinder.
#include <cstdlib>
#include <stdexcept>

#define APART __attribute__((noipa))

APART static void fail()
{
    throw std::runtime_error("on purpose");
}

template <unsigned number> APART void leaf_()
{
    for (int i = 0; i < 20; i++) {
        try {
            fail();
        } catch (const std::exception &) {
        }
    }
}

template <unsigned number> APART void step_(unsigned left, unsigned seed, unsigned sum)
{
    static void (*const leaves[])() = {leaf_<0>, leaf_<1>, leaf_<2>, leaf_<3>, leaf_<4>};
    static void (*const steps[])(unsigned, unsigned, unsigned) = {step_<1>, step_<2>, step_<3>, step_<4>};
    sum = (sum * 2 + number) % 5;
    seed = seed * 1103515245 + 12345;
    if (left)
        steps[seed >> 16 & 3](left - 1, seed, sum);
    else
        leaves[sum]();
    __asm__ volatile("");
}

int main(int, char **arguments)
{
    for (int round = 0; round < atoi(arguments[2]); round++)
        step_<1>(static_cast<unsigned>(atoi(arguments[1])) - 1, static_cast<unsigned>(round), 0);
}
