/*
 * Gives access to a module's file without holding on to it, since an open file keeps its disk space and its mount.
 * A file that is likely to go away is copied into memory. Any other is closed between uses, and opened again.
 */
#pragma once

#include "capture/code/native_file.h"
#include "formats/mapping_event.h"

struct module_file {
    char *path;
    uint64_t last_use;
    /* This is NULL if there is none. Its segments and build id are valid at all times, its contents only when open. */
    struct native_file *native;
    /* Once the file is gone, this is what the process's memory still holds of it: its code, and few names. */
    struct native_file *remains;
    struct mapping_event mapping; /* This is the last one. Its path is NULL unless the run is live. */
    struct stat status;           /* The file had this status on disk. It is zeros if the file was not found there. */
    bool was_new;                 /* It had only just been written when it was first mapped. */
    bool is_closed, is_gone;
};

/* Takes over `native`. With a NULL `mapping` the file is not a running program's, and so it stays open. */
void module_file_init(struct module_file *file, struct native_file *native, const struct mapping_event *mapping,
                      const char *path);

/* Tells whether a later mapping with the same path, and the same build id or inode, is of this very file. */
bool module_file_is_mapped_by(const struct module_file *file, const struct mapping_event *mapping);

/* Remembers the process through which the file is now best reached. */
void module_file_set_mapping(struct module_file *file, const struct mapping_event *mapping);

/* Makes the contents of `native` readable until module_file_close. Returns false if the file is gone or has changed. */
bool module_file_open(struct module_file *file);

void module_file_close(struct module_file *file);

/* Tells whether it is an open file of the system that has just been read. No program minds if that is held. */
bool module_file_may_stay_open(const struct module_file *file);

/* Makes `remains` the file, if there are any. Nothing may point into the file that they replace. */
bool module_file_take_remains(struct module_file *file);

/* Tells whether the file is on disk, and its path now leads to nothing or to another file. */
bool module_file_has_lost_its_path(const struct module_file *file);

/* Tells whether the process that mapped the file last still has that mapping. */
bool module_file_is_still_mapped(const struct module_file *file);

/* Returns a copy in memory, if the file deserves one and the budget has room for it, or else NULL. */
struct native_file *module_file_make_copy(struct module_file *file, bool is_sampled, struct copy_budget budget);

/* Takes over that copy. Nothing may point into the file that it replaces. */
void module_file_use_copy(struct module_file *file, struct native_file *copy);

/* Frees the copy in memory. module_file_open then looks for the file on disk. */
void module_file_drop_copy(struct module_file *file);

void module_file_free(struct module_file *file);
