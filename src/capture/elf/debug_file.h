/* Finds the separate file that holds a binary's symbols and DWARF. It never uses the network. */
#pragma once

#include "capture/elf/elf_file.h"

/* By build id, then by debuglink; only a file that belongs to this very build. `root` goes before each path. */
struct elf_file *debug_file_find(const struct elf_file *binary, const char *root, const char *path);

/* The compressed symbol table that Fedora and its relatives leave in stripped files, or NULL. */
struct elf_file *debug_file_embedded(const struct elf_file *binary);
