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
