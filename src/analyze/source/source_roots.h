/* The folders and archives in which source files may lie, the likeliest first. */
#pragma once

#include "profile/model/profile.h"

#include <time.h>

struct source_root {
    const char *path; /* Interned. */
    bool is_archive;
    bool is_users; /* From --source-path. */
    time_t changed;
};

typedef VECTOR(struct source_root) root_vector;

/* With a runtime, also where its class path and its JDK lead. Only roots that exist are added. */
void source_roots_find(root_vector *roots, struct arena *arena, const struct profile *profile,
                       const struct runtime *runtime, const char *search_path);
