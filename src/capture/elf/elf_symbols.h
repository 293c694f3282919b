/* Reads the symbols of an ELF file from each table that has some. Names point into the file or the arena. */
#pragma once

#include "base/arena.h"
#include "capture/elf/elf_file.h"
#include "capture/symbols/symbol_table.h"

/* These add the functions, or the variables, of .symtab and .dynsym. */
void elf_add_symbols(const struct elf_file *file, symbol_table *functions);
void elf_add_variables(const struct elf_file *file, symbol_table *variables);

/* Adds the global offset table's slots, each named for what the loader puts there. `functions` must be sealed. */
void elf_add_slots(const struct elf_file *file, const symbol_table *functions, symbol_table *slots);

/* Adds "name@plt" for each entry that jumps through one of the sealed `slots`. */
void elf_add_plt_entries(const struct elf_file *file, const symbol_table *slots, struct arena *arena,
                         symbol_table *functions);

/* Adds the ranges of functions, without names, from .eh_frame, which stripping leaves in. */
void elf_add_unwind_ranges(const struct elf_file *file, symbol_table *ranges);
