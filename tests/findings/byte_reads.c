/* Reads a file byte by byte, or through stdio's buffer. */
/* seconds: 0.5 */
/* record: -F 3000 */
/* says: read */
#include "trial.h"

#include <fcntl.h>
#include <unistd.h>

static int zeros;
static FILE *buffered;

OPERATION slow(void)
{
    long sum = 0;
    char byte;
    for (int i = 0; i < 1000 && read(zeros, &byte, 1) == 1; i++) /* finding: system-calls */
        sum += byte;
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += getc(buffered);
    return sum;
}

int main(int count, char **arguments)
{
    zeros = open("/dev/zero", O_RDONLY);
    buffered = fdopen(zeros, "r");
    return trial_run(arguments, slow, mended);
}
