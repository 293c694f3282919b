/* Built for macOS by the Mach-O tests, and never run. */
#include <stdio.h>

int counter;

__attribute__((noinline)) static int hidden(int x)
{
    return x * counter + 0x1234;
}

__attribute__((noinline)) int exported(int x)
{
    return puts("text") + hidden(x);
}

int main(int count, char **words)
{
    return exported(count) + 1;
}
