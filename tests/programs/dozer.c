/* Works and sleeps by turns, and then leaves by pthread_exit, which ends it only if no other thread is left. */
#include <pthread.h>
#include <time.h>

__attribute__((noinline)) static void work(void)
{
    static volatile unsigned long sink = 3;
    unsigned long value = sink;
    for (int i = 0; i < 500000; i++)
        value = value * value + 1;
    sink = value;
}

int main(void)
{
    for (int i = 0; i < 500; i++) {
        work();
        nanosleep(&(struct timespec){0, 1500000}, NULL);
    }
    pthread_exit(NULL);
}
