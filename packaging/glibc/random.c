/* expat salts its hash tables with this function, which came with glibc 2.36. */
#include "old_version.h"

#include <sys/random.h>
#include <time.h>

REPLACE(void, arc4random_buf, (void *buffer, size_t size))
{
    if (getrandom(buffer, size, GRND_NONBLOCK) == (ssize_t)size)
        return;
    /* An old kernel or a sandbox lacks the call. A weak salt is better than a failure. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)buffer)[i] = (unsigned char)(now.tv_nsec >> i % 4 * 8);
}
