#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int exit_status = 1;

void memory_set_exit_status(int status)
{
    exit_status = status;
}

void memory_exhausted(void)
{
    fputs("hotasm: out of memory; raise the memory limit, or work on a smaller recording\n", stderr);
    _exit(exit_status);
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        memory_exhausted();
    return checked(realloc(block, MAX(total, 1)));
}

void *memory_copy(const void *original, size_t size)
{
    void *copy = memory_resize(NULL, size, 1);
    return size ? memcpy(copy, original, size) : copy;
}

char *string_copy(const char *text)
{
    return checked(strdup(text));
}

char *string_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return checked(text);
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}
