/* Calls into libc and the vdso in a tight loop. */
#include <string.h>
#include <time.h>

int main(int argc, char **argv)
{
    static volatile size_t sink;
    while (clock() < CLOCKS_PER_SEC) {
        for (int i = 0; i < 100000; i++) {
            struct timespec now;
            if (i % 8 == 0)
                clock_gettime(CLOCK_MONOTONIC, &now);
            sink += strlen(argv[sink % 1]) + (size_t)argc;
        }
    }
    return 0;
}
