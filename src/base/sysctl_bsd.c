#include "base/sysctl_bsd.h"

#include <errno.h>

enum { ATTEMPTS = 5, SPARE_ROOM = 4096 };

bool sysctl_read(struct sysctl_name name, struct buffer *reply)
{
    /* The reply may grow between the two calls. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        size_t size = 0;
        if (sysctl(name.parts, name.count, NULL, &size, NULL, 0))
            return false;
        size += SPARE_ROOM;
        if (sysctl(name.parts, name.count, buffer_reserve(reply, size), &size, NULL, 0) == 0) {
            reply->size += size;
            return true;
        }
        if (errno != ENOMEM)
            break;
    }
    return false;
}

bool sysctl_read_exactly(struct sysctl_name name, void *reply, size_t size)
{
    size_t given = size;
    return sysctl(name.parts, name.count, reply, &given, NULL, 0) == 0 && given == size;
}
