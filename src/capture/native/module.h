/* A file of native code. Each function goes into the recording when it is first sampled. */
#pragma once

#include "capture/code/native_file.h"
#include "isa/isa.h"
#include "recording/writer.h"

struct module;

/* Takes over `file`. Where that is NULL, `problem` says why. */
NEVER_NULL struct module *module_new(uint64_t id, const char *path, struct native_file *file, const char *problem);

uint64_t module_id(const struct module *module);

/* NULL if it has none. */
const struct native_file *module_file(const struct module *module);

/* False if it has no file, or if the file has been written to since. */
bool module_is_readable(const struct module *module);

/* `root` is a second place to look for debug files: the root folder of the process. It may be NULL. */
void module_store_function(struct module *module, struct writer *writer, uint64_t file_offset, const char *root);

bool module_has_stored(const struct module *module, uint64_t file_offset);

/* Appends the name of the code at a file offset, or nothing. */
void module_name_offset(struct module *module, uint64_t file_offset, struct buffer *out);

/* Stores lines and inline chains for the stored functions. Reading DWARF is slow, so this waits for the end. */
void module_store_lines(struct module *module, struct writer *writer);

void module_free(struct module *module);
