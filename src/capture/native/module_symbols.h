/* The names and the bounds of the functions in a module's file. Each table is read when it is first needed. */
#pragma once

#include "base/map.h"
#include "capture/native/module_file.h"

/* Set `file`, which must outlive this, and leave the rest as zeros. */
struct module_symbols {
    struct module_file *file;
    bool are_loaded, has_unwind_ranges, has_variables;
    symbol_table functions, slots, unwind_ranges, variables;
    struct arena arena;
    struct map demangled;
};

/*
 * Reads the functions unless that has been done. Debug files are also looked for under `root`, unless that is NULL.
 * Returns false if the file is gone. The next four functions need this to have succeeded.
 */
bool module_symbols_load(struct module_symbols *symbols, const char *root);

/* Finds a function's bounds by its symbol, or else by the unwind tables, or else takes the page. */
struct symbol module_symbols_function_at(struct module_symbols *symbols, const struct segment *segment,
                                         uint64_t address);

/* Adds the function at a file offset if only DWARF names it. That is slow. */
void module_symbols_add_from_dwarf(struct module_symbols *symbols, uint64_t file_offset);

/* Appends the name of the function, slot or variable at an address of the file, or nothing. */
void module_symbols_name(struct module_symbols *symbols, uint64_t address, struct buffer *out);

/* Returns a name that is valid until module_symbols_free. */
struct method_name module_symbols_demangle(struct module_symbols *symbols, const char *symbol);

/* Empties the tables, so that they are read anew. */
void module_symbols_forget(struct module_symbols *symbols);

/* Leaves the struct as it was before its first use. */
void module_symbols_free(struct module_symbols *symbols);
