/* Follows one task in HotSpot's compilation log, and keeps the calls that the compiler did not inline. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "formats/log_element.h"

/* A method that the compiler is reading, and the bytecode and the call that it has come to. */
struct log_scope {
    const struct log_method *method, *callee;
    uint64_t bci;
    bool has_reason;
};

/* All zeros is a task that has just begun. */
struct log_task {
    struct buffer calls; /* See recording/kept_calls.h. */
    VECTOR(struct log_scope) scopes;
    size_t open_parses;
    bool is_naming_late_call;
    struct map classes, methods;
    struct arena arena;
};

void log_task_add_line(struct log_task *task, const char *line);

/* Leaves it all zeros. */
void log_task_free(struct log_task *task);
