/* Four threads compute while they hold one mutex, or each its own. */
/* record: -F 3000 */
/* record: -g */
#include "trial.h"

#include <pthread.h>

enum { THREADS = 4 };

static struct account {
    _Alignas(128) pthread_mutex_t lock;
    unsigned long balance;
} accounts[THREADS];

__attribute__((noinline)) static long post(struct account *account)
{
    for (int entry = 0; entry < 100; entry++) {
        pthread_mutex_lock(&account->lock); /* finding: lock-contention */
        for (int i = 0; i < 500; i++)
            account->balance = account->balance * 31 + (account->balance >> 7);
        pthread_mutex_unlock(&account->lock);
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
        pthread_mutex_init(&accounts[i].lock, NULL);
    for (int i = 1; i < THREADS; i++)
        pthread_create(&thread, NULL, keep_posting, &accounts[trial_is_mended(arguments) ? i : 0]);
    return trial_run(arguments, first, first);
}
