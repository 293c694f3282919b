/* Flushes a log after each line, or when its buffer is full. */
/* record: -g */
/* says: write */
#include "trial.h"

static FILE *log_file;

OPERATION slow(void)
{
    for (int i = 0; i < 1000; i++) {
        fputs("ok\n", log_file);
        fflush(log_file); /* finding: system-calls */
    }
    return 0;
}

OPERATION mended(void)
{
    for (int i = 0; i < 1000; i++)
        fputs("ok\n", log_file);
    return 0;
}

int main(int count, char **arguments)
{
    log_file = fopen("/dev/null", "w");
    return trial_run(arguments, slow, mended);
}
