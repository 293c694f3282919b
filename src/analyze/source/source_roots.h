/* Finds the folders and archives in which source files may lie. */
#pragma once

#include "profile/model/profile.h"

#include <time.h>

struct source_root {
    const char *path; /* This is interned in the arena. */
    bool is_archive;
    bool is_from_user; /* The user gave it with --source-path. */
    time_t changed;
};

typedef VECTOR(struct source_root) root_vector;

/*
 * Adds the roots that exist, the likeliest first. With a runtime, they include those that its class path and its JDK
 * lead to. `search_path` is the value of --source-path, or NULL.
 */
void source_roots_find(root_vector *roots, struct arena *arena, const struct profile *profile,
                       const struct runtime *runtime, const char *search_path);
