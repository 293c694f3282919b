/* C++ and Rust symbols as people write them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct method_name {
    const char *name;      /* An example is "std::vector<int>::push_back". */
    const char *signature; /* An example is "(int const&)". It is NULL if it is not known. */
};

bool symbol_is_mangled(const char *symbol);

/* Returns the demangled name, interned in the arena. A symbol that is not mangled is its own name. */
struct method_name demangle(struct arena *arena, const char *symbol);

/*
 * Runs the platform's demangler. Returns a name without a return type, which the caller frees, or NULL if the symbol is
 * not mangled.
 */
char *demangle_symbol(const char *symbol, bool with_parameters);
