#include "recording/counts.h"

void counts_add_diagnostic(struct counts *counts, enum diagnostic_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&counts->arena, format, arguments);
    va_end(arguments);
    vector_each (known, &counts->diagnostics)
        if (strcmp(known->message, message) == 0)
            return;
    vector_push(&counts->diagnostics, {.code = diagnostic_code(kind), .message = message});
}

void counts_free(struct counts *counts)
{
    vector_free(&counts->runs);
    vector_free(&counts->diagnostics);
    arena_free(&counts->arena);
}
