/* Allocation that cannot return NULL, and variables that clean up when they leave scope. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* AUTO(thing_free) calls thing_free(&variable); AUTO_POINTER(thing_free) calls thing_free(variable). */
#define AUTO(function) __attribute__((cleanup(function)))
#define AUTO_POINTER(function) AUTO(function##_indirect)
#define DEFINE_AUTO_POINTER(type, function)                                                                            \
    static inline void function##_indirect(type **pointer)                                                             \
    {                                                                                                                  \
        function(*pointer);                                                                                            \
    }
#define AUTO_FREE AUTO(memory_free_indirect)

/* Hands a pointer on, so that its AUTO variable no longer frees it. */
#define TAKE(pointer)                                                                                                  \
    ({                                                                                                                 \
        __typeof__(pointer) taken_ = (pointer);                                                                        \
        (pointer) = NULL;                                                                                              \
        taken_;                                                                                                        \
    })

/* Running out of memory is the one failure that ends the process outside cli. */
_Noreturn void memory_exhausted(void);
void memory_set_exit_status(int status);

/* The caller frees what these return. */
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *block, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *original, size_t size);
NEVER_NULL char *string_copy(const char *text);
NEVER_NULL char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *string_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

static inline void memory_free_indirect(void *pointer)
{
    free(*(void **)pointer);
}
