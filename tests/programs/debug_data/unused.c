/* Nothing here is called. gold leaves these functions at their offsets in the dropped section. */
#include "mixing.h"

#define UNUSED(name)                                                                                                   \
    word name(word x)                                                                                                  \
    {                                                                                                                  \
        FOUR(FOUR(__asm__ volatile(".skip 64" : "+r"(x)); x = stir(x)));                                               \
        return x + __LINE__;                                                                                           \
    }

UNUSED(unused_a)
UNUSED(unused_b)
UNUSED(unused_c)
UNUSED(unused_d)
