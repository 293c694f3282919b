/* Gives musl the few names of glibc's own that HotSpot and Mono use, so that their usual builds run on it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFINE(result, name, parameters, value)                                                                        \
    result name parameters                                                                                             \
    {                                                                                                                  \
        return value;                                                                                                  \
    }

/* `call` takes the variable arguments as `rest`. */
#define DEFINE_PRINTING(name, parameters, call)                                                                        \
    int name parameters                                                                                                \
    {                                                                                                                  \
        va_list rest;                                                                                                  \
        va_start(rest, format);                                                                                        \
        int count = call;                                                                                              \
        va_end(rest);                                                                                                  \
        return count;                                                                                                  \
    }

DEFINE(int, __getpagesize, (void), getpagesize())
DEFINE(int, __isnan, (double x), x != x)
DEFINE(int, __isnanf, (float x), x != x)
DEFINE(void *, __rawmemchr, (const void *start, int byte), memchr(start, byte, (size_t)-1 / 2))
DEFINE(char *, __strdup, (const char *text), strdup(text))
DEFINE(char *, __strtok_r, (char *text, const char *separators, char **rest), strtok_r(text, separators, rest))
DEFINE(void *, __sched_cpualloc, (size_t count), malloc((count + 63) / 64 * 8))
DEFINE(int, __sched_cpufree, (void *set), (free(set), 0))
DEFINE(long, __sysconf, (int name), sysconf(name))
DEFINE(void *, dlvsym, (void *library, const char *name), dlsym(library, name))
DEFINE(int, malloc_trim, (void), 0)
DEFINE(int, backtrace, (void), 0)
DEFINE(void *, backtrace_symbols, (void), NULL)
DEFINE(int, getprotobyname_r, (void), ENOSYS)
DEFINE(int, __syslog_chk, (void), 0)
DEFINE(long, __fdelt_chk, (long fd), fd / 64)
DEFINE(void *, __memcpy_chk, (void *to, const void *from, size_t size), memcpy(to, from, size))
DEFINE(void *, __memset_chk, (void *to, int byte, size_t size), memset(to, byte, size))
DEFINE(char *, __stpcpy_chk, (char *to, const char *from), stpcpy(to, from))
DEFINE(char *, __strcpy_chk, (char *to, const char *from), strcpy(to, from))
DEFINE(int, __vasprintf_chk, (char **to, int flag, const char *format, va_list rest), vasprintf(to, format, rest))
DEFINE(int, __vfprintf_chk, (FILE * to, int flag, const char *format, va_list rest), vfprintf(to, format, rest))
DEFINE(int, __vsprintf_chk, (char *to, int flag, size_t room, const char *format, va_list rest),
       vsprintf(to, format, rest))
DEFINE(int, __vsnprintf_chk, (char *to, size_t size, int flag, size_t room, const char *format, va_list rest),
       vsnprintf(to, size, format, rest))
DEFINE_PRINTING(__printf_chk, (int flag, const char *format, ...), vprintf(format, rest))
DEFINE_PRINTING(__fprintf_chk, (FILE * to, int flag, const char *format, ...), vfprintf(to, format, rest))
DEFINE_PRINTING(__sprintf_chk, (char *to, int flag, size_t room, const char *format, ...), vsprintf(to, format, rest))
DEFINE_PRINTING(__snprintf_chk, (char *to, size_t size, int flag, size_t room, const char *format, ...),
                vsnprintf(to, size, format, rest))

/* Mono's crash reporter is the only caller. */
DEFINE(int, _Unwind_Backtrace, (void), 0)
DEFINE(long, _Unwind_GetIP, (void), 0)
