/* A file of native code. Each function goes into the recording when it is first sampled. */
#pragma once

#include "base/range_map.h"
#include "capture/native/module_symbols.h"
#include "recording/writer.h"

struct module {
    uint64_t id;
    bool has_file; /* Its file could be opened at first. */
    char *problem; /* This says why nothing can be read from the file, or is NULL. */
    struct module_file file;
    struct module_symbols symbols;
    bool awaits_servers; /* Functions without a symbol are stored only once the debug servers have been asked. */
    bool is_finishing;   /* Nothing more is postponed. */
    bool has_module_record;
    bool is_sampled;    /* It has had a sample since its copies were last dropped. */
    size_t copied_size; /* The copies of the file and of its debug files take this much of the budget. */
    struct range_map stored_offsets;
    stored_functions stored;    /* These still await their lines. */
    VECTOR(uint64_t) postponed; /* These sampled file offsets await a name from DWARF or the servers. */
};

/*
 * Returns a module that the caller frees, and takes over `file`. If that is NULL, `problem` says why. In a live run,
 * `mapping` is the one that the file was opened for; otherwise it is NULL.
 */
NEVER_NULL struct module *module_new(uint64_t id, const char *path, struct native_file *file,
                                     const struct mapping_event *mapping, const char *problem);

/* Takes a later mapping of the same path in a live run. Returns false if that is of another file. */
bool module_accept_mapping(struct module *module, const struct mapping_event *mapping);

/*
 * Stores the function at a file offset. Debug files are also looked for under `root`, the process's root folder, unless
 * that is NULL.
 */
void module_store_function(struct module *module, struct writer *writer, uint64_t file_offset, const char *root);

/* Tells whether module_store_function has nothing left to do for this offset. */
bool module_has_stored(const struct module *module, uint64_t file_offset);

/* Reads the symbols, with `root` as above. Returns the segment at a file offset, or NULL if that cannot be had. */
const struct segment *module_segment_at(struct module *module, uint64_t file_offset, const char *root);

/* Appends the name of the code at a file offset, or nothing. `root` is as above. */
void module_name_offset(struct module *module, uint64_t file_offset, const char *root, struct buffer *out);

/*
 * Stores lines and inline chains for the stored functions. Reading DWARF is slow, so this is best left to the end. It
 * first asks `servers` for debug data that is missing, unless that is NULL.
 */
void module_store_lines(struct module *module, struct writer *writer, struct debug_servers *servers);

/* Closes the file until it is next needed. If it cannot be opened again then, the lines are stored first. */
void module_release_file(struct module *module, struct writer *writer);

/* Copies the file into memory if it may go away. No function may await its lines. */
void module_copy_file(struct module *module, struct copy_budget budget);

/* Does the same for its debug files, which are also looked for under `root`. */
void module_copy_debug_files(struct module *module, const char *root, struct copy_budget budget);

/* Tells whether its lines can come only from the debug servers, which are not asked before sampling is over. */
bool module_needs_servers(const struct module *module);

/* Stores the lines, and frees the copies and all that was read from them. */
void module_drop_copy(struct module *module, struct writer *writer);

void module_free(struct module *module);
