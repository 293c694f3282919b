/* C++ and Rust symbols as people write them. */
#pragma once

#include "base/arena.h"

struct method_name {
    const char *name;      /* "std::vector<int>::push_back" */
    const char *signature; /* "(int const&)", or NULL. */
};

/* A symbol that is not mangled is its own name. The results are interned. */
struct method_name demangle(struct arena *arena, const char *symbol);
