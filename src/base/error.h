/* Functions that can fail return an error, or NULL on success. The caller frees it or passes it up. */
#pragma once

#include "base/memory.h"

struct error {
    int number; /* The errno behind it, or 0. */
    char *message;
};

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        struct error *failure_ = (call);                                                                               \
        if (failure_)                                                                                                  \
            return failure_;                                                                                           \
    } while (0)

NEVER_NULL struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);

/* "MESSAGE: what errno says", followed by the usual remedy where there is one. */
NEVER_NULL struct error *error_system(int number, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "CONTEXT: " in front. NULL stays NULL. */
struct error *error_context(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "; ADVICE" behind. NULL stays NULL. */
struct error *error_advice(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the first that is not NULL, and frees the other. */
struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *error);
DEFINE_AUTO_POINTER(struct error, error_free)
