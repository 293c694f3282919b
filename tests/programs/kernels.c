/* Small hot loops, each with one thing for a report to explain. The argument names the one to run. */
#include "spin.h"

#include <stdatomic.h>
#include <string.h>

enum { SIZE = 4096 };

float left[SIZE], right[SIZE];
unsigned words[SIZE], divisor = 7, total;
atomic_uint counter;

__attribute__((noinline, optimize("O3"))) void vectors(void)
{
    for (int i = 0; i < SIZE; i++)
        left[i] += right[i];
}

__attribute__((noinline)) void unrolled(void)
{
    unsigned hash = 0;
#pragma GCC unroll 4
    for (int i = 0; i < SIZE; i++)
        hash = hash * 1000003 ^ words[i];
    total = hash;
}

__attribute__((noinline)) void strides(void)
{
    unsigned hash = 0;
    for (int i = 0; i < SIZE; i += 4)
        hash = hash * 1000003 ^ words[i];
    total = hash;
}

__attribute__((noinline)) void costly(void)
{
    for (int i = 0; i < SIZE; i++) {
        atomic_fetch_add(&counter, words[i] / divisor);
        atomic_thread_fence(memory_order_seq_cst);
    }
}

__attribute__((noipa)) float opaque(float value)
{
    return value;
}

#define EIGHT(step, row)                                                                                               \
    step(row##0) step(row##1) step(row##2) step(row##3) step(row##4) step(row##5) step(row##6) step(row##7)
#define EACH_VALUE(step) EIGHT(step, a) EIGHT(step, b) EIGHT(step, c) EIGHT(step, d)
#define DECLARE(name) float name = opaque(0);
#define PASS_ON(name)                                                                                                  \
    {                                                                                                                  \
        float held = name;                                                                                             \
        name = carried;                                                                                                \
        carried = held;                                                                                                \
    }

/*
 * No vector register outlives a call, so moving 32 values along by one place is nothing but reloads and spills, and
 * samples fall on them wherever a processor takes its interrupts. `kept` is an object, since its address is taken.
 */
__attribute__((noinline, optimize("no-tree-vectorize"))) void spills(void)
{
    EACH_VALUE(DECLARE)
    float carried = 0;
    unsigned kept = 0;
    for (int i = 0; i < SIZE; i++) {
        carried = opaque(carried);
        EACH_VALUE(PASS_ON)
        __asm__ volatile("" : : "r"(&kept) : "memory");
        kept += 3;
    }
    left[0] = carried;
}

__attribute__((noipa)) void nothing(void)
{
}

/* Nearly every instruction that this runs follows a call or begins a function. */
__attribute__((noinline)) void calls(void)
{
    for (int i = 0; i < SIZE; i++) {
        nothing();
        nothing();
        nothing();
        nothing();
    }
}

static inline unsigned scramble(unsigned value)
{
    return value * value * value * value * value % 1000003; /* the inlined line */
}

__attribute__((noinline)) void nested(void)
{
    for (unsigned row = 0; row < divisor; row++)
        for (int i = 0; i < SIZE; i++)
            total = scramble(total + row); /* the calling line */
}

int main(int count, char **words_given)
{
    const struct {
        const char *name;
        void (*run)(void);
    } kernels[] = {{"vectors", vectors}, {"unrolled", unrolled}, {"strides", strides}, {"costly", costly},
                   {"spills", spills},   {"nested", nested},     {"calls", calls}};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        for (long long end = thread_cpu_ns() + 100000000;
             (count < 2 || !strcmp(words_given[1], kernels[i].name)) && thread_cpu_ns() < end;)
            for (int round = 0; round < 100; round++)
                kernels[i].run();
    return 0;
}
