/* The files that a run has mapped. Each is checked, and perhaps copied, when it is first mapped. */
#pragma once

#include "base/map.h"
#include "capture/native/module_copies.h"
#include "formats/mapping_event.h"

/* Does what mapped_file_open does, for a run that is over. */
struct file_finder {
    void *context;
    struct error *(*open)(void *context, const struct mapping_event *mapping, const char *path,
                          struct native_file **file);
};

/* All zeros, but for the writer of `copies`, is an empty set for a live run. */
struct module_set {
    struct module_copies copies;
    VECTOR(struct module *) all;
    struct map by_identity;
    struct file_finder finder;
    struct debug_servers *servers; /* This is NULL unless the user has asked for them. It stays the caller's. */
};

/*
 * Returns the module of a mapping, which the set owns. Returns NULL for memory that holds no native file, such as a
 * JIT's.
 */
struct module *module_set_find(struct module_set *set, const struct mapping_event *mapping);

/* Lets go of the program's files until they are next needed. */
void module_set_release_files(struct module_set *set);

void module_set_free(struct module_set *set);
