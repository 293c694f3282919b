/* Names functions and inlined calls, as the demangler would. */
#pragma once

#include "capture/dwarf/dwarf_file.h"
#include "capture/symbols/demangle.h"

/* A zeroed struct is ready for use. The names that it gives live as long as it does. */
struct dwarf_names {
    struct arena arena;
    struct map known, parents;
};

struct method_name dwarf_names_of(struct dwarf_names *names, const struct dwarf_entry *entry);

/* Returns the symbol that the function would have, which is its whole name if it is not mangled. */
const char *dwarf_names_symbol_of(struct dwarf_names *names, const struct dwarf_entry *entry);

/* Tells whether a demangled symbol names this function, a part or clone of it, or a C library's alias for it. */
bool dwarf_names_match(struct dwarf_names *names, const struct dwarf_entry *entry, struct method_name symbol);

/* Replaces an entry with the nearest of itself and its origins that has an attribute. Returns false if none has. */
bool dwarf_entry_inherit(struct dwarf_entry *entry, enum dwarf_attribute attribute);

void dwarf_names_free(struct dwarf_names *names);
