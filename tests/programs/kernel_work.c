/* Keeps the kernel busy for half a second of CPU time, with what the argument names. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int there[2], back[2];

static void *answer(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
        continue;
    return unused;
}

int main(int count, char **arguments)
{
    enum { SIZE = 1 << 20, PAGE = 4096 };
    pthread_t other;
    char byte = 0;
    if (count < 2 || pipe(there) || pipe(back) || pthread_create(&other, NULL, answer, NULL))
        return 1;
    while (clock() < CLOCKS_PER_SEC / 2) {
        if (strcmp(arguments[1], "faults") == 0) {
            volatile char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            for (size_t at = 0; at < SIZE; at += PAGE)
                memory[at] = 1;
            munmap((void *)memory, SIZE);
        }
        for (int i = 0; strcmp(arguments[1], "system-calls") == 0 && i < 1000; i++)
            getppid();
        for (int i = 0; strcmp(arguments[1], "scheduling") == 0 && i < 100; i++)
            if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
                return 1;
    }
    return 0;
}
