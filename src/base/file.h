/* Whole reads and writes, and paths. Functions that return int give 0 or an errno. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define AUTO_CLOSE AUTO(file_close)

/* Closes *fd unless it is negative, and sets it to -1. */
void file_close(int *fd);

/* Hands a descriptor on, so that its AUTO_CLOSE variable no longer closes it. */
int file_take(int *fd);

/* Opens for reading only if it is a regular file, so that a FIFO or a device cannot block us. -1 and errno if not. */
int file_open_regular(const char *path);

/* A pipe that no exec inherits. */
int file_pipe(int ends[2], int flags);

int file_write_all(int fd, const void *bytes, size_t size);
bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset);

/* Appends up to `limit` bytes, stopping at the end of the file. */
int file_read_some(int fd, size_t limit, struct buffer *contents);

/* The text of a small file, such as one in /proc, less trailing white space; NULL if it cannot be read. */
char *file_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* The number in a small file. */
long long file_number(const char *path, long long fallback);

/* As execvp would find it; NULL if it would not. */
char *path_find_program(const char *name);

const char *path_base(const char *path);
NEVER_NULL char *path_folder(const char *path);
