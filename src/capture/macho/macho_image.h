/* The header and load commands of a Mach-O file, and access to the bytes that they point at. */
#pragma once

#include "base/arena.h"
#include "capture/code/native_file.h"

struct macho_section {
    uint64_t address, size;
    uint32_t flags, first_import, stub_size;
};

struct macho_table {
    uint64_t offset, size;
};

struct macho {
    struct native_file file;
    struct bytes memory; /* This holds the contents if there is no descriptor. */
    struct arena arena;
    uint64_t origin, end; /* These are the positions of the header and of the end of what may be read. */
    bool is_loaded;
    /* `base` is the header's address. Adding `table_shift` to a table's offset gives its position. */
    uint64_t base, table_shift;
    VECTOR(struct macho_section) sections;
    struct macho_table symbols, names, imports, function_starts;
};

/* Returns a table's bytes, which live as long as the file. They are empty if the file is too short for them. */
struct bytes macho_read_table(struct macho *macho, struct macho_table table);

/* Reads the header and the load commands. Returns false if it is not Mach-O, or is fat and has no slice for `isa`. */
bool macho_parse(struct macho *macho, const struct isa *isa);

/* This is the `read` of its native_format. */
bool macho_read_bytes(const struct native_file *file, uint64_t address, size_t size, struct buffer *out);
