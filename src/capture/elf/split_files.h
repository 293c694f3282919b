/* Finds the split units of a binary that was built with -gsplit-dwarf, in its .dwp package or in .dwo files. */
#pragma once

#include "capture/dwarf/dwarf_index.h"
#include "capture/elf/debug_search.h"
#include "capture/elf/debug_sections.h"

struct split_file {
    struct debug_file file;
    struct debug_sections sections;
};

/* Set the paths, each of which may be NULL, and zero the rest. */
struct split_files {
    const char *binary_path, *debug_path, *root;
    bool has_sought_package;
    struct split_file package;
    char *package_refusal;
    VECTOR(struct split_file) others;
    struct arena problems;
};

/* Reads the package now, if there is one and the budget has room, and not only when a unit is first needed. */
void split_files_keep_package(struct split_files *files, struct copy_budget budget);

/* This serves as the find_split of a dwarf_source, with the split_files as its context. */
const char *split_files_find(void *context, struct split_reference reference, struct dwarf_sections *sections);

/* Frees all that was read. The paths stay, and so the struct can be used again. */
void split_files_close(struct split_files *files);
