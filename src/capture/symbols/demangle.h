/* C++ and Rust symbols as people write them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct method_name {
    const char *name;      /* "std::vector<int>::push_back" */
    const char *signature; /* "(int const&)", or NULL. */
};

/* A symbol that is not mangled is its own name. The results are interned. */
struct method_name demangle(struct arena *arena, const char *symbol);

/* By the platform's demangler, and never with a return type. NULL if it is no mangled name. */
char *demangle_symbol(const char *symbol, bool with_parameters);
