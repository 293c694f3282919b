#include "shapes.h"

KEPT word distant_twin(word n)
{
    return 77 + stir(n);
}

word from_other_unit(word n)
{
    shapes::Mixer<unsigned> mixer = {7};
    return mixer.run((unsigned)n) + 1;
}

#ifdef _OPENMP
namespace shapes
{

word repeat_in_parallel(long n)
{
    word sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < n; i++)
        sum += stir((word)i);
    return sum;
}

} // namespace shapes
#endif
