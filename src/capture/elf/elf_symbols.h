/* The symbols in an ELF file, from each source that knows some. Names point into the file or the arena. */
#pragma once

#include "base/arena.h"
#include "capture/elf/elf_file.h"
#include "capture/symbols/symbol_table.h"

/* From .symtab and .dynsym. */
void elf_add_symbols(const struct elf_file *file, symbol_table *functions);
void elf_add_variables(const struct elf_file *file, symbol_table *variables);

/* The global offset table's slots, each named for what the loader puts there. `functions` is sealed. */
void elf_add_slots(const struct elf_file *file, const symbol_table *functions, symbol_table *slots);

/* "name@plt" for each entry that jumps through one of the sealed `slots`. */
void elf_add_plt_entries(const struct elf_file *file, const symbol_table *slots, struct arena *arena,
                         symbol_table *functions);

/* Nameless ranges from .eh_frame, which stripping leaves in. */
void elf_add_unwind_ranges(const struct elf_file *file, symbol_table *ranges);
