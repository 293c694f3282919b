/*
 * Finds the files that hold what was taken out of a binary. Each function gives a file of this very build, which the
 * caller frees, or else an error whose message is "CAUSE; FIX".
 */
#pragma once

#include "base/error.h"
#include "capture/elf/debug_search.h"
#include "capture/symbols/debug_servers.h"

/*
 * Searches by build id, and then by name, also under `root` unless that is NULL. If nothing says that there should be a
 * debug file, it gives neither a file nor an error.
 */
struct error *debug_file_find(const struct elf_file *binary, const char *path, const char *root,
                              struct debug_file *found);

struct error *debug_file_fetch(const struct elf_file *binary, struct debug_servers *servers, struct debug_file *found);

/*
 * Finds the supplement, into which dwz moved what several files' DWARF has in common. It gives neither a file nor an
 * error if there should be none. `path` is that of `dwarf`. It, `root` and `servers` may be NULL.
 */
struct error *debug_file_find_supplement(const struct elf_file *dwarf, const char *path, const char *root,
                                         struct debug_servers *servers, struct debug_file *found);

/*
 * Returns the compressed symbol table that Fedora and its relatives leave in stripped files, or NULL. The caller frees
 * it.
 */
struct elf_file *debug_file_embedded(const struct elf_file *binary);
