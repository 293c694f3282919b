/* Nine calls in ten go one way and the tenth another, both through a large buffer that is never touched. */
#define APART __attribute__((noipa))

static volatile long sink;

APART static void leaf_1(void)
{
    for (long i = 0; i < 100000; i++)
        sink += i;
}

APART static void leaf_2(void)
{
    for (long i = 0; i < 100000; i++)
        sink ^= i;
}

APART static void with_buffer(void (*leaf)(void))
{
    volatile char buffer[32 << 10];
    buffer[0] = 1;
    leaf();
    sink += buffer[0];
}

APART static void step_1(void)
{
    with_buffer(leaf_1);
    sink++;
}

APART static void step_2(void)
{
    with_buffer(leaf_2);
    sink--;
}

int main(void)
{
    for (int round = 0; round < 20000; round++)
        (round % 10 ? step_1 : step_2)();
    return 0;
}
