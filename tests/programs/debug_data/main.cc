/* A program with one of each thing that debug data must describe. Nearly all its time is in churn. */
#include "shapes.h"

namespace
{

struct Hidden {
    word offset;

    __attribute__((always_inline)) word operator()(word x) const
    {
        return stir(x) + offset;
    }
};

template <class Step> KEPT word repeat(word n, Step step)
{
    word x = 1;
    while (n--)
        x = step(x);
    return x;
}

} // namespace

int main(int count, char **)
{
    word n = (word)count;
    shapes::Mixer<unsigned> mixer = {3};
    word sum = mixer.run((unsigned)n) + from_other_unit(n) + repeat(n, Hidden{n});
    sum += repeat(n + 2, [n](word x) { return twice(x ^ n); });
    sum += first_twin(sum) + second_twin(sum + 1) + distant_twin(sum + 2);
    sum += with_rare_path(sum) + assembled(n);
    return churn(40000000 + n) + sum == 1;
}
