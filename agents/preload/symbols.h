/*
 * Finds the C library's functions on Linux. dlsym will not do: before glibc 2.34 it is in a library that the program
 * may lack, and it takes a lock, may call malloc, and changes what dlerror says.
 */
#pragma once

#include <stdbool.h>

#define AGENT_HOOK __attribute__((visibility("default")))

/* Returns the first function of this name in the libraries that were loaded after the agent, or NULL. */
void *symbols_find_next(const char *name);

/* Returns the first function of this name in any library but the agent, or NULL. */
void *symbols_find_any(const char *name);

/* Tells whether the program itself needs any library. One that does not, as Go may make, goes by its own rules. */
bool symbols_program_has_libraries(void);

/* Does what pthread_atfork does, which glibc has only in its static part. */
void symbols_call_in_forked_child(void (*handler)(void));

/* The entries of this section are looked up together, by symbols_find_all. */
struct next_function {
    const char *name;
    void *_Atomic address;
};

/* Looks up every function that NEXT names, before other threads can be unloading libraries. */
void symbols_find_all(void);

void *symbols_address_of(struct next_function *function);

/* Gives the function that the program would have called without the agent, or NULL. */
#define NEXT(function) ((__typeof__(&function))NEXT_NAMED(#function))
#define NEXT_NAMED(text)                                                                                               \
    __extension__({                                                                                                    \
        static struct next_function next_ __attribute__((section("next_functions"), used)) = {.name = text};           \
        symbols_address_of(&next_);                                                                                    \
    })

#if __has_attribute(musttail)
#define BY_JUMP __attribute__((musttail))
#else
#define BY_JUMP
#endif

/* These stand for variadic functions, which on both architectures get integers as any other function does. */
typedef long library_syscall(long number, long a, long b, long c, long d, long e, long f);
typedef long library_call(long a, long b, long c, long d, long e);

#define NEXT_SYSCALL ((library_syscall *)NEXT_NAMED("syscall"))
