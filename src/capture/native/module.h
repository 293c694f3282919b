/* A file of native code. Each function goes into the recording when it is first sampled. */
#pragma once

#include "capture/code/native_file.h"
#include "isa/isa.h"
#include "recording/writer.h"

struct module;

/* Returns a module that the caller frees, and takes over `file`. If that is NULL, `problem` says why. */
NEVER_NULL struct module *module_new(uint64_t id, const char *path, struct native_file *file, const char *problem);

uint64_t module_id(const struct module *module);

/* Returns the module's file, or NULL if it has none. */
const struct native_file *module_file(const struct module *module);

/* Tells whether the module has a file that has not been written to since it was opened. */
bool module_is_readable(const struct module *module);

/*
 * Stores the function at a file offset. Debug files are also looked for under `root`, the process's root folder, unless
 * that is NULL.
 */
void module_store_function(struct module *module, struct writer *writer, uint64_t file_offset, const char *root);

/* Tells whether module_store_function has nothing left to do for this offset. */
bool module_has_stored(const struct module *module, uint64_t file_offset);

/* Appends the name of the code at a file offset, or nothing. */
void module_name_offset(struct module *module, uint64_t file_offset, struct buffer *out);

/* Stores lines and inline chains for the stored functions. Reading DWARF is slow, so this waits for the end. */
void module_store_lines(struct module *module, struct writer *writer);

void module_free(struct module *module);
