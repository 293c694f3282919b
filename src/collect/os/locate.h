/*
 * Finds another process's files for process_view.c, without opening any but a regular one. Each gives a descriptor
 * that will do for fstat and openat, or -1 and errno. Each platform has one file.
 */
#pragma once

#include <stdint.h>

/* Finds the process's root folder. The other functions take a result of -1 to mean our own root. */
int locate_root(uint32_t pid);

/* These find a folder or a file under a root. */
int locate_folder(int root_fd, const char *path);
int locate_file(int root_fd, const char *path);

/* Finds a file of this name that the process holds open, even if it has been deleted. */
int locate_among_descriptors(uint32_t pid, const char *name);

/* Opens a located file for reading, as a second descriptor. */
int locate_open(int located);
