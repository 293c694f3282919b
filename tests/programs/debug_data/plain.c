#include "mixing.h"

volatile word sink;

word never_called(word x)
{
    LONG_BODY(x);
    return x;
}

KEPT word churn(word n)
{
    word x = n;
    for (word i = 0; i < n; i++)
        x = twice(x + i);
    return x;
}

/* The twins have the same code, so a linker may fold them into one. */
KEPT word second_twin(word n)
{
    return stir(n) + 77;
}

KEPT word first_twin(word n)
{
    word mixed = stir(n);
    return mixed + 77;
}

static KEPT __attribute__((cold)) void complain(word x)
{
    sink = x;
}

/* Its only caller gives a constant, so gcc makes a clone. */
static KEPT word scaled(const word *x, word factor)
{
    return twice(*x * factor);
}

KEPT word with_rare_path(word n)
{
    word x = scaled(&n, 12345);
    if (x == 42) {
        complain(twice(x + sink));
        complain(stir(sink));
    }
    return twice(x);
}
