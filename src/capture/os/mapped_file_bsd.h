/* The part of opening a mapped file that macOS and FreeBSD share. */
#pragma once

#include "capture/os/mapped_file.h"

/* Does what mapped_file_open does, for a file that can be identified only by its path and its inode. */
struct error *mapped_file_open_by_path(const struct mapping_event *mapping, const char *path,
                                       struct native_file **file);
