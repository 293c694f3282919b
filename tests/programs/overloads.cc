// Two overloads in a namespace, each with a template's member inlined into it.
#include <ctime>

namespace shapes
{
template <typename T> struct Mixer {
    T value;
    void stir()
    {
        value = value * 31 + (value >> 7);
    }
};

template <typename T> static T stir_often(T seed)
{
    Mixer<T> mixer{seed};
    for (int i = 0; i < 100000; i++)
        mixer.stir();
    return mixer.value;
}

__attribute__((noinline)) unsigned mix(unsigned seed)
{
    return stir_often(seed);
}

__attribute__((noinline)) unsigned long mix(unsigned long seed)
{
    return stir_often(seed);
}
} // namespace shapes

int main()
{
    static volatile unsigned long sink = 1;
    while (std::clock() < CLOCKS_PER_SEC / 2)
        sink = shapes::mix(sink) + shapes::mix(static_cast<unsigned>(sink));
}
