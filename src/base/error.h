/* Functions that can fail return an error, or NULL on success. The caller frees it or passes it up. */
#pragma once

#include "base/memory.h"

struct error {
    int number; /* This is the errno that caused the error, or 0. */
    char *message;
};

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        struct error *failure_ = (call);                                                                               \
        if (failure_)                                                                                                  \
            return failure_;                                                                                           \
    } while (0)

NEVER_NULL struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);

/* Makes the error "MESSAGE: what errno says", followed by the usual remedy where there is one. */
NEVER_NULL struct error *error_system(int number, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "CONTEXT: " before the message, and returns the same error, which may be NULL. */
struct error *error_context(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "; ADVICE" after the message, and returns the same error, which may be NULL. */
struct error *error_advice(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the first that is not NULL, and frees the other. */
struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *error);
DEFINE_AUTO_POINTER(struct error, error_free)
