/* The results of "hotasm doctor", as its checks add them. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>

struct check_result {
    const char *name, *detail;
    bool works;
    const char *fix; /* This is a command, or NULL if the thing works or no command would help. */
};

/* All zeros is an empty list. */
struct check_list {
    VECTOR(struct check_result) results;
    struct arena arena;
};

/* These copy `detail`. The name and the fix must be static, or be in the list's arena. */
void check_list_add_working(struct check_list *checks, const char *name, const char *detail);
void check_list_add_lacking(struct check_list *checks, const char *name, const char *detail, const char *fix);

/* Adds a result that tells whether a file of hotasm's own installation is there. */
void check_list_add_file(struct check_list *checks, const char *name, const char *folder, const char *file);

void check_list_free(struct check_list *checks);
