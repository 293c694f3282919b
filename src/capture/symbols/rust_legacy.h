/* Rust's older mangling, which looks like that of C++. libiberty leaves its escapes beyond ASCII in the name. */
#pragma once

/* Returns the name without its hash, which the caller frees, or NULL if the symbol is not of this kind. */
char *rust_legacy_demangle(const char *symbol);
