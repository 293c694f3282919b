/* 64-bit Mach-O as a native file. The layouts are those of Apple's mach-o/loader.h, fat.h and nlist.h. */
#pragma once

#include "base/arena.h"
#include "capture/code/native_file.h"

/* Takes over `fd`. NULL if it is negative, or the file is not Mach-O, or is fat and has no slice for `isa`. */
struct native_file *macho_from_fd(int fd, const struct isa *isa);

/* Likewise. The bytes must outlive the result. */
struct native_file *macho_from_bytes(struct bytes file, const struct isa *isa);

/* An image as the loader laid it out, with its header at `position` in `memory`, which must outlive the result. */
struct native_file *macho_from_memory(struct bytes memory, uint64_t position);

/* The rest is shared by the Mach-O files only. */

struct macho_section {
    uint64_t address, size;
    uint32_t flags, first_import, stub_size;
};

struct macho_table {
    uint64_t offset, size;
};

struct macho {
    struct native_file file;
    struct bytes memory; /* Where there is no descriptor. */
    struct arena arena;
    uint64_t origin, end; /* Where the header is, and where what may be read ends. */
    bool is_loaded;
    uint64_t base, table_shift; /* The header's address, and what leads from a table's offset to its position. */
    VECTOR(struct macho_section) sections;
    struct macho_table symbols, names, imports, function_starts;
};

/* Empty if the file is too short for it. Valid for as long as the file. */
struct bytes macho_read_table(struct macho *macho, struct macho_table table);

void macho_add_symbols(struct native_file *file, const char *path, const char *root, symbol_table *functions);
void macho_add_imports(struct native_file *file, struct arena *arena, symbol_table *functions, symbol_table *slots);
void macho_add_function_ranges(struct native_file *file, symbol_table *ranges);
