/* Four threads hold one lock for writing for long stretches, or each its own. */
/* seconds: 0.5 */
/* record: -g -F 3000 */
#include "trial.h"

#include <pthread.h>

enum { THREADS = 4 };

static struct account {
    _Alignas(128) pthread_rwlock_t lock;
    unsigned long balance;
} accounts[THREADS];
static long entries;

__attribute__((noinline)) static long post(struct account *account)
{
    for (int entry = 0; entry < 100; entry++) {
        pthread_rwlock_wrlock(&account->lock); /* finding: lock-contention */
        for (int i = 0; i < 100000; i++)
            account->balance = account->balance * 31 + (account->balance >> 7);
        pthread_rwlock_unlock(&account->lock);
        __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
    }
    return 0;
}

static void *keep_posting(void *account)
{
    for (;;)
        trial_sink = post(account);
    return NULL;
}

OPERATION first(void)
{
    return post(accounts);
}

int main(int count, char **arguments)
{
    pthread_t thread;
    for (int i = 0; i < THREADS; i++)
        pthread_rwlock_init(&accounts[i].lock, NULL);
    for (int i = 1; i < THREADS; i++)
        pthread_create(&thread, NULL, keep_posting, &accounts[trial_is_mended(arguments) ? i : 0]);
    /* The lock is not fair, so one thread's rate says nothing. */
    double start = trial_seconds();
    trial_run(arguments, first, first);
    printf("rate %f\n", (double)entries / (trial_seconds() - start));
    return 0;
}
