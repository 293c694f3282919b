/* Loads agents and finds functions while the program's threads may be loading and unloading libraries. */
#pragma once

#include <stdbool.h>

/* Returns the first function of this name in any library but the hook, even one with RTLD_LOCAL, or NULL. */
void *libraries_find(const char *name);

/* Returns false if the library cannot be loaded. The program's dlerror does not tell of that. */
bool libraries_load(const char *path);
