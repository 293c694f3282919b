#include "base/error.h"

#include <errno.h>
#include <string.h>

#define FORMATTED(format)                                                                                              \
    ({                                                                                                                 \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        char *formatted = string_vformat(format, arguments);                                                           \
        va_end(arguments);                                                                                             \
        formatted;                                                                                                     \
    })

static const char *remedy(int number)
{
    switch (number) {
    case ENOSPC:
    case EDQUOT:
        return "; free some space, or write to another disk";
    case EFBIG:
        return "; raise the file size limit (ulimit -f)";
    case EMFILE:
        return "; raise the open file limit (ulimit -n)";
    default:
        return "";
    }
}

static struct error *error_owning(int number, char *message)
{
    struct error *error = memory_zeroed(1, sizeof *error);
    *error = (struct error){.number = number, .message = message};
    return error;
}

struct error *error_new(const char *format, ...)
{
    return error_owning(0, FORMATTED(format));
}

struct error *error_system(int number, const char *format, ...)
{
    AUTO_FREE char *what = FORMATTED(format);
    return error_owning(number, string_format("%s: %s%s", what, strerror(number), remedy(number)));
}

struct error *error_context(struct error *error, const char *format, ...)
{
    if (error) {
        AUTO_FREE char *context = FORMATTED(format);
        AUTO_FREE char *cause = error->message;
        error->message = string_format("%s: %s", context, cause);
    }
    return error;
}

struct error *error_advice(struct error *error, const char *format, ...)
{
    if (error) {
        AUTO_FREE char *advice = FORMATTED(format);
        AUTO_FREE char *cause = error->message;
        error->message = string_format("%s; %s", cause, advice);
    }
    return error;
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
