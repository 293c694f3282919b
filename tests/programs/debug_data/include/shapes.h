/* Two units each emit a copy of Mixer's function, and the linker keeps one. */
#pragma once

#include "mixing.h"

namespace shapes
{

template <class T> struct Mixer {
    T state;

    __attribute__((always_inline)) void add(T x)
    {
        state = (T)twice(state + x);
    }

    KEPT T run(T n)
    {
        for (T i = 0; i < n; i++)
            add(i);
        return state;
    }
};

} // namespace shapes
