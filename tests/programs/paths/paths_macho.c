/* As paths.c, for macOS. It needs no library, so that load_macho.c can run it on Linux. */
#define APART __attribute__((noinline, optnone))

#define LEAF(number)                                                                                                   \
    __attribute__((noinline)) static void leaf_##number(void)                                                          \
    {                                                                                                                  \
        for (int i = 0; i < 50000; i++)                                                                                \
            __asm__ volatile("# " #number);                                                                            \
    }
LEAF(0)
LEAF(1)
LEAF(2)
LEAF(3)
LEAF(4)

static void step_1(unsigned left, unsigned seed, unsigned sum), step_2(unsigned left, unsigned seed, unsigned sum);

static inline __attribute__((always_inline)) void go_on(unsigned left, unsigned seed, unsigned sum)
{
    if (left)
        (seed >> 16 & 1 ? step_1 : step_2)(left - 1, seed * 1103515245 + 12345, sum);
    else
        (sum == 0 ? leaf_0 : sum == 1 ? leaf_1 : sum == 2 ? leaf_2 : sum == 3 ? leaf_3 : leaf_4)();
    __asm__ volatile("");
}

APART static void step_1(unsigned left, unsigned seed, unsigned sum)
{
    go_on(left, seed, (sum * 2 + 1) % 5);
}

APART static void step_2(unsigned left, unsigned seed, unsigned sum)
{
    volatile char space[400];
    space[0] = 0;
    go_on(left, seed, (sum * 2 + 2) % 5);
}

void run_rounds(unsigned depth, unsigned seed)
{
    go_on(depth, seed, 0);
}
