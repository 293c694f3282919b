/* Copies of files cost memory that may count against the program's own limit, so each must first be allowed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct copy_budget {
    /* Returns true, and counts the memory as taken, if there is room for a copy of this size. */
    bool (*take)(void *context, size_t size);
    void *context;
};
