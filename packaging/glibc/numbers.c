/* From glibc 2.38, the headers turn calls of these functions into calls of new ones, which also read "0b101". */
#include "old_version.h"

#include <stdarg.h>

#define REPLACE_CONVERSION(type, name)                                                                                 \
    type name(const char *text, char **end, int base);                                                                 \
    REPLACE(type, __isoc23_##name, (const char *text, char **end, int base))                                           \
    {                                                                                                                  \
        return name(text, end, base);                                                                                  \
    }

REPLACE_CONVERSION(long, strtol)
REPLACE_CONVERSION(long long, strtoll)
REPLACE_CONVERSION(unsigned long, strtoul)
REPLACE_CONVERSION(unsigned long long, strtoull)

int c99_vsscanf(const char *text, const char *format, va_list arguments) __asm__("__isoc99_vsscanf");
int c99_vfscanf(void *stream, const char *format, va_list arguments) __asm__("__isoc99_vfscanf");

#define REPLACE_SCAN(name, source_type)                                                                                \
    REPLACE(int, __isoc23_##name, (source_type source, const char *format, ...))                                       \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        int count = c99_v##name(source, format, arguments);                                                            \
        va_end(arguments);                                                                                             \
        return count;                                                                                                  \
    }

REPLACE_SCAN(sscanf, const char *)
REPLACE_SCAN(fscanf, void *)
