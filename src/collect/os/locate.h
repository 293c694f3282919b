/*
 * Finds another process's files for process_view.c, without opening any but a regular one. Each gives a descriptor
 * that will do for fstat and openat, or -1 and errno. Each platform has one file.
 */
#pragma once

#include <stdint.h>

/* -1 where it is our own. */
int locate_root(uint32_t pid);

int locate_folder(int root_fd, const char *path);
int locate_file(int root_fd, const char *path);

/* A file of this name that the process holds open, deleted or not. */
int locate_among_descriptors(uint32_t pid, const char *name);

/* A second descriptor, for reading. */
int locate_open(int located);
