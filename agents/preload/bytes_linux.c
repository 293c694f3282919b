/* The few string functions that the agent, or the code that a compiler makes of it, needs. They are not exported. */
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

/* The stores are volatile, or a compiler might turn each loop into a call of the very function that it is in. */
void *memmove(void *to, const void *from, size_t size)
{
    volatile char *target = to;
    const char *source = from;
    for (size_t i = 0; i < size; i++) {
        size_t at = target < source ? i : size - 1 - i;
        target[at] = source[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)byte;
    return to;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (((const volatile char *)text)[length])
        length++;
    return length;
}

char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *)memmove(to, from, length + 1) + length;
}

int strncmp(const char *a, const char *b, size_t limit)
{
    for (; limit && *a && *a == *b; limit--)
        a++, b++;
    return limit ? (unsigned char)*a - (unsigned char)*b : 0;
}

int strcmp(const char *a, const char *b)
{
    return strncmp(a, b, (size_t)-1);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
