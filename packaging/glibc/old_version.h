/* The files here are linked into a program or an agent, where they take the place of functions that old glibcs lack. */
#pragma once

#if defined(__x86_64__)
#define FIRST_VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define FIRST_VERSION "GLIBC_2.17"
#endif

/* Declares first_NAME, which is the function as this architecture's first glibc had it. */
#define DECLARE_FIRST_VERSION(result, name, parameters)                                                                \
    result first_##name parameters;                                                                                    \
    __asm__(".symver first_" #name "," #name "@" FIRST_VERSION)

/* Starts the definition of a function that replaces glibc's within this file's program or library, and nowhere else. */
#define REPLACE(result, name, parameters)                                                                              \
    __attribute__((visibility("hidden"))) result own_##name parameters __asm__(#name);                                 \
    result own_##name parameters
