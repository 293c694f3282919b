/* Spends its time in functions that have no frame, on behalf of known callers. Build it with frame pointers. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SIZE = 1 << 18 };

static char source[SIZE], target[SIZE];
static volatile size_t size = SIZE;
static volatile unsigned long sink;

__attribute__((noipa)) static unsigned long leaf(unsigned long value)
{
    for (int i = 0; i < 50000; i++)
        value = value * 31 + (value >> 7);
    return value;
}

__attribute__((always_inline)) static inline void copy_once(void)
{
    memcpy(target, source, size); /* the copy */
    sink += (unsigned long)target[1];
}

__attribute__((noipa)) static void copy_often(void)
{
    for (int i = 0; i < 30; i++)
        copy_once(); /* the inlined call */
}

__attribute__((noipa)) static void copy_seldom(void)
{
    for (int i = 0; i < 10; i++)
        copy_once();
}

__attribute__((noipa)) static void compute(void)
{
    sink += leaf(sink);
}

__attribute__((noipa)) static void read_zeros(int fd)
{
    for (int i = 0; i < 10; i++)
        sink += (unsigned long)read(fd, target, size);
}

__attribute__((noipa)) static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        compute();
    sink++;
}

/* Its call is its last instruction, so the return address is in whatever comes next. */
__attribute__((noipa, noreturn)) static void finish(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        compute();
    exit(0);
}

__attribute__((noipa)) static void never_returns(void)
{
    finish();
}

/* Usage: callers MILLISECONDS [DEPTH] */
int main(int count, char **words)
{
    int fd = open("/dev/zero", O_RDONLY);
    memset(source, 1, size);
    while (clock() < atol(words[1]) * (CLOCKS_PER_SEC / 1000)) {
        if (count > 2) {
            descend(atoi(words[2]));
            continue;
        }
        copy_often();
        copy_seldom();
        compute();
        read_zeros(fd);
    }
    never_returns();
}
