/* An output that replaces nothing until it is committed, so that a failed command loses no earlier result. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is a closed file. */
struct output_file {
    int fd;
    char *path;      /* With symbolic links resolved. */
    char *temporary; /* NULL once committed, and for a device or a pipe, which is written directly. */
    bool is_stream, keeps_old;
};

/* With `keep_old`, what has the name now will become NAME.old. */
struct error *output_file_create(struct output_file *file, const char *path, mode_t mode, bool keep_old);

/* Gives the file its name. Writing may go on afterwards. */
struct error *output_file_commit(struct output_file *file);

/* Removes the file unless it was committed. */
void output_file_close(struct output_file *file);
