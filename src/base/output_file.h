/*
 * An output that replaces nothing until it is committed, so that a failed command loses no earlier result. It also
 * outlasts a program that runs meanwhile and cleans the folder.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed struct is a closed file. */
struct output_file {
    int fd;          /* Unless this is a stream, it can be read too. */
    char *path;      /* Its symbolic links are resolved, and it does not depend on the working folder. */
    char *temporary; /* This is NULL after the commit, and for a device or a pipe, which is written directly. */
    mode_t mode;
    bool is_stream, keeps_old;
    bool is_provisional, displaces_previous;
    int displaced_fd; /* A provisional commit keeps open the file that it left without a name, or has -1 here. */
};

/* Opens the output. With `keep_old`, the commit renames the file that has the name now to NAME.old. */
struct error *output_file_create(struct output_file *file, const char *path, mode_t mode, bool keep_old);

/*
 * Fails as output_file_create would, and leaves nothing in the folder for a program to find. output_file_resume opens
 * the file later, and makes its folder again if that has gone.
 */
struct error *output_file_reserve(struct output_file *file, const char *path, mode_t mode);
struct error *output_file_resume(struct output_file *file);

/* Gives the file its name for good. Writing may go on afterwards. */
struct error *output_file_commit(struct output_file *file);

/*
 * Gives the file its name before a program starts, which then sees no temporary file and no renaming. Closing the file
 * without output_file_commit puts the earlier files back. If that would not be possible, this does nothing.
 */
struct error *output_file_commit_provisionally(struct output_file *file);

/* If a committed file has lost its name, this commits a copy of it, and makes its folder again if need be. */
struct error *output_file_put_back(const struct output_file *file);

/* Removes the file unless it was committed for good. */
void output_file_close(struct output_file *file);
