/* What Linux and FreeBSD have and macOS lacks or keeps elsewhere. The build puts this before every source file. */
#pragma once

#include <crt_externs.h>
#include <stddef.h>
#include <sys/random.h>

#define environ (*_NSGetEnviron())
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec

static inline void *memrchr(const void *bytes, int wanted, size_t size)
{
    while (size--)
        if (((const unsigned char *)bytes)[size] == (unsigned char)wanted)
            return (char *)bytes + size;
    return NULL;
}
