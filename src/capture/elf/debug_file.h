/* Finds the separate file that holds a binary's symbols and DWARF. It never uses the network. */
#pragma once

#include "capture/elf/elf_file.h"

/*
 * Searches by build id and then by debuglink, with `root` before each path. Returns a file of this very build, which
 * the caller frees, or NULL.
 */
struct elf_file *debug_file_find(const struct elf_file *binary, const char *root, const char *path);

/*
 * Returns the compressed symbol table that Fedora and its relatives leave in stripped files, or NULL. The caller frees
 * it.
 */
struct elf_file *debug_file_embedded(const struct elf_file *binary);
