/* Whole reads and writes, and paths. Functions that return int give 0 or an errno. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define AUTO_CLOSE AUTO(file_close)

/* Closes *fd unless it is negative, and sets it to -1. */
void file_close(int *fd);

/* Hands a descriptor on, so that its AUTO_CLOSE variable no longer closes it. */
int file_take(int *fd);

/*
 * Opens a file for reading only if it is regular, so that a FIFO or a device cannot block us. Returns the descriptor,
 * or -1 with errno set.
 */
int file_open_regular(const char *path);

/* Makes a pipe that no exec inherits. */
int file_pipe(int ends[2], int flags);

int file_write_all(int fd, const void *bytes, size_t size);
bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset);

/* Appends up to `limit` bytes, stopping at the end of the file. */
int file_read_some(int fd, size_t limit, struct buffer *contents);

/*
 * Returns the text of a small file, such as one in /proc, without trailing white space. The caller frees it. Returns
 * NULL if the file cannot be read.
 */
char *file_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* Returns the number in a small file, or `fallback` if there is none. */
long long file_number(const char *path, long long fallback);

/* Returns the path that execvp would run, which the caller frees, or NULL if it would find none. */
char *path_find_program(const char *name);

/* Returns the part of `path` after its last slash. */
const char *path_base(const char *path);
/* Returns the folder that holds `path`. The caller frees it. */
NEVER_NULL char *path_folder(const char *path);
