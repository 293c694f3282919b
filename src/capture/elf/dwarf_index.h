/* Finds the DWARF entry of the function at an address, and its name. Units are indexed when first needed. */
#pragma once

#include "capture/elf/elf_file.h"
#include "capture/symbols/demangle.h"

#include <elfutils/libdw.h>

/* Entries nest far less deeply than this in any real program. */
enum { DWARF_NESTING_LIMIT = 500 };

struct dwarf_index;

/* Returns an index that the caller frees, or NULL if the file has no DWARF. The file must outlive the index. */
struct dwarf_index *dwarf_index_new(const struct elf_file *file);

struct dwarf_entries {
    Dwarf_Die unit;     /* The unit has the line table. */
    Dwarf_Die function; /* This is valid only with has_function. Assembly code has lines and no functions. */
    bool has_function;
};

/* Finds the unit and the function at an address. Returns false if no unit covers it. */
bool dwarf_index_find(struct dwarf_index *index, uint64_t address, struct dwarf_entries *entries);

/* Returns the name of a function or an inlined call. The strings live as long as the index. */
struct method_name dwarf_index_name(struct dwarf_index *index, Dwarf_Die *entry);

/* Returns the absolute path of one of this unit's source files. It lives as long as the index. */
const char *dwarf_index_path(struct dwarf_index *index, Dwarf_Die *unit, const char *file);

void dwarf_index_free(struct dwarf_index *index);
DEFINE_AUTO_POINTER(struct dwarf_index, dwarf_index_free)
