/*
 * Tells hotasm which parts of a program to measure. For C99 and C++; there is nothing to link.
 *
 *     hotasm_begin("search");
 *     for (long i = 0; i < n; i++)
 *         search(keys[i]);
 *     hotasm_end_ops("search", n);
 *
 *     $ hotasm run --window search -- ./program
 *     $ hotasm stat --window search -- ./program
 *
 * Without hotasm, a mark is one getenv. With it, a mark is a few system calls, so put marks around many operations.
 * Any thread or process may mark. In strict ISO C, include this header first, or define _POSIX_C_SOURCE.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef HOTASM_H
#define HOTASM_H

#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_GNU_SOURCE) && !defined(_XOPEN_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define HOTASM_NAME_LIMIT 200

/* Use the functions below this one. */
static inline void hotasm_mark_(const char *verb, const char *name, const unsigned long long *operations)
{
    const char *path = getenv("HOTASM_MARKS");
    if (!path || !*path)
        return;
    int program_errno = errno;
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        char line[HOTASM_NAME_LIMIT + 64];
        size_t size = (size_t)snprintf(line, sizeof line, "%s ", verb);
        for (size_t i = 0; name[i] && i < HOTASM_NAME_LIMIT; i++)
            line[size++] = name[i] >= 1 && name[i] <= ' ' ? '_' : name[i];
        struct timespec now;
#ifdef __APPLE__
        clock_gettime((clockid_t)8, &now); /* CLOCK_UPTIME_RAW, whose name a strict POSIX build hides. */
#else
        clock_gettime(CLOCK_MONOTONIC, &now);
#endif
        long long time = now.tv_sec;
        size += (size_t)snprintf(line + size, sizeof line - size, " %lld", time * 1000000000 + now.tv_nsec);
        if (operations)
            size += (size_t)snprintf(line + size, sizeof line - size, " %llu", *operations);
        line[size++] = '\n';
        /* One append, so that the lines of different threads do not mix. */
        while (write(fd, line, size) < 0 && errno == EINTR)
            continue;
        close(fd);
    }
    errno = program_errno;
}

/* Opens a span, which covers all threads. Spaces in the name become underscores. */
static inline void hotasm_begin(const char *name)
{
    hotasm_mark_("begin", name, NULL);
}

static inline void hotasm_end(const char *name)
{
    hotasm_mark_("end", name, NULL);
}

/* Also says how many operations the span did, for figures per operation. */
static inline void hotasm_end_ops(const char *name, unsigned long long operations)
{
    hotasm_mark_("end", name, &operations);
}

#endif
