/*
 * Owns the names, machine code and runtime facts of recordings that are reported together. Loaded recordings, profiles
 * and reports all point into it, so it must outlive them.
 */
#pragma once

#include "profile/model/runtime.h"

/* All zeros is an empty store. */
struct recording_store {
    struct arena arena; /* Every name is interned here, so two names are equal only if their pointers are. */
    VECTOR(struct runtime *) runtimes;
};

/* Returns an empty runtime, which the store owns. */
NEVER_NULL struct runtime *recording_store_add_runtime(struct recording_store *store);

void recording_store_free(struct recording_store *store);
