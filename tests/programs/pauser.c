/* Does the same work in each of its operations, and then sleeps for as many microseconds as its argument says. */
#include <hotasm.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPERATIONS = 100 };

int main(int count, char **words)
{
    unsigned pause = (unsigned)atoi(words[count - 1]);
    hotasm_begin("work");
    for (int i = 0; i < OPERATIONS; i++) {
        for (unsigned long turn = 0, value = 1; turn < 2000000; turn++) {
            value = value * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(value));
        }
        if (pause)
            usleep(pause);
    }
    hotasm_end_ops("work", OPERATIONS);
    return 0;
}
