/* An open file of native code, whatever its format. It is read, never mapped. Each format fills in a native_format. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "capture/code/copy_budget.h"
#include "capture/symbols/debug_servers.h"
#include "capture/symbols/demangle.h"
#include "capture/symbols/symbol_table.h"
#include "isa/isa.h"
#include "recording/writer.h"

#include <sys/stat.h>

struct segment {
    uint64_t address, size; /* These cover only the part of the segment that the file holds. */
    uint64_t file_offset;   /* In a fat file, this counts from the start of the slice. */
    bool is_code;
};

struct native_file {
    const struct native_format *format;
    const struct isa *isa; /* This is NULL if hotasm cannot decode the file's code. */
    struct bytes build_id;
    VECTOR(struct segment) segments;
    int fd;             /* The format closes this. It is -1 for an image in memory. */
    struct stat status; /* This is the status from when the file was opened. */
    bool is_go;         /* The file has Go's own tables. This is valid once add_symbols has run. */
    bool has_dwarf;     /* add_debug_function may know functions that have no symbol. This is valid likewise. */
};

struct stored_function {
    uint64_t id, start, end;
    struct method_name name;
    bool has_aliases; /* Other symbols name the same code. */
};

typedef VECTOR(struct stored_function) stored_functions;

/* The operations of one file format. The names of the symbols that they add point into the file or the arena. */
struct native_format {
    /* Appends what the file holds for these addresses. */
    bool (*read)(const struct native_file *file, uint64_t address, size_t size, struct buffer *out);

    /*
     * Adds the functions. With `path`, it also reads a separate debug file, which may be under `root` if that is not
     * NULL.
     */
    void (*add_symbols)(struct native_file *file, const char *path, const char *root, symbol_table *functions);

    /* Adds the slots that the loader fills in, and the stubs that jump through them. `functions` must be sealed. */
    void (*add_imports)(struct native_file *file, struct arena *arena, symbol_table *functions, symbol_table *slots);

    /* Adds the ranges of functions, without names, from the tables that stripping leaves in. */
    void (*add_unwind_ranges)(struct native_file *file, symbol_table *ranges);

    /* Writes the line tables of these functions, or why they lack them. It is NULL for a format that gives no lines. */
    void (*store_lines)(struct native_file *file, struct writer *writer, const stored_functions *functions);

    void (*free)(struct native_file *file);

    /* Adds the variables, once add_symbols has run. It is NULL for a format whose symbols have no sizes. */
    void (*add_variables)(struct native_file *file, symbol_table *variables);

    /*
     * Copies the debug files that may be out of reach by the end of the run, once add_symbols has run. `root` is that
     * of a process that maps the file now. It is NULL for a format without debug files.
     */
    void (*keep_debug_files)(struct native_file *file, const char *root, struct copy_budget budget);

    /*
     * Asks the servers for the debug data that the file lacks, once add_symbols has run and sampling is over. Returns
     * true if add_symbols and add_variables now have more to give. The servers must last until store_lines has run. It
     * is NULL for a format that the servers do not have.
     */
    bool (*fetch_debug_data)(struct native_file *file, struct debug_servers *servers);

    /*
     * Adds the function that the DWARF has at an address, if any. It is as slow as store_lines, which must follow. It
     * is NULL for a format that never sets has_dwarf.
     */
    void (*add_debug_function)(struct native_file *file, uint64_t address, symbol_table *functions);
};

/* These return the segment that holds a file offset or an address, or NULL. */
const struct segment *native_file_segment_at_offset(const struct native_file *file, uint64_t file_offset);
const struct segment *native_file_segment_at_address(const struct native_file *file, uint64_t address);

/* Tells whether the file has been written to since it was opened. */
bool native_file_has_changed(const struct native_file *file);

void native_file_free(struct native_file *file);
DEFINE_AUTO_POINTER(struct native_file, native_file_free)
