/*
 * Finds functions in the loaded libraries. dlsym will not do: before glibc 2.34 it is in a library that a program need
 * not have, it changes what dlerror returns, and it does not see a JVM that was loaded with RTLD_LOCAL.
 */
#pragma once

/* Returns the first function of this name in the program or any library, or NULL. */
void *symbols_find(const char *name);

/* Returns the function that a call would have reached without the hook, or NULL. `known` keeps it for the next call. */
void *symbols_find_next(const char *name, void *_Atomic *known);

/* Gives the function that one of ours stands before, with its type. `known` is a static `void *_Atomic`. */
#define NEXT(name, known) ((__typeof__(&name))symbols_find_next(#name, &(known)))
