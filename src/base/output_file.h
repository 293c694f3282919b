/* An output that replaces nothing until it is committed, so that a failed command loses no earlier result. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed struct is a closed file. */
struct output_file {
    int fd;
    char *path;      /* Its symbolic links are resolved. */
    char *temporary; /* This is NULL after the commit, and for a device or a pipe, which is written directly. */
    bool is_stream, keeps_old;
};

/* Opens the output. With `keep_old`, the commit renames the file that has the name now to NAME.old. */
struct error *output_file_create(struct output_file *file, const char *path, mode_t mode, bool keep_old);

/* Gives the file its name. Writing may go on afterwards. */
struct error *output_file_commit(struct output_file *file);

/* Removes the file unless it was committed. */
void output_file_close(struct output_file *file);
