/* Tries one path after another for a file of debug data, and remembers why a file that was there would not do. */
#pragma once

#include "capture/code/copy_budget.h"
#include "capture/elf/elf_file.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define FROM_ANOTHER_BUILD "is from another build"

/* A zeroed struct is no file. */
struct debug_file {
    struct elf_file *elf;
    char *path;
};

/* Reads what will be needed of the file, and closes its descriptor, so that it can be deleted or unmounted. */
void debug_file_detach(struct debug_file *file);

/* Detaches the file if the budget has room for it, and otherwise frees it. */
void debug_file_keep(struct debug_file *file, struct copy_budget budget);

void debug_file_free(struct debug_file *file);

/* Set the first three fields, and zero the rest. */
struct debug_search {
    const char *root; /* If this is not NULL, each path is also tried under it. */
    /* Returns NULL for the right file. Otherwise returns what to say of it, such as FROM_ANOTHER_BUILD, or "". */
    const char *(*judge)(const struct elf_file *file, const void *wanted);
    const void *wanted;
    struct debug_file found;
    char *refusal; /* This is the path of the first file that would not do, and why. */
};

/* These do nothing once the file has been found. */
void debug_search_try(struct debug_search *search, const char *format, ...) PRINTF_LIKE(2, 3);
void debug_search_try_build_id(struct debug_search *search, struct bytes build_id);

/* Hands on the file that was found, if any. */
struct debug_file debug_search_take(struct debug_search *search);

void debug_search_free(struct debug_search *search);
