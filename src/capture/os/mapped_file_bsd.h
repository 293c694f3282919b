/* What macOS and FreeBSD share. */
#pragma once

#include "capture/os/mapped_file.h"

/* As mapped_file_open, for a file that has only its path and its inode to be known by. */
struct error *mapped_file_open_by_path(const struct mapping_event *mapping, const char *path,
                                       struct native_file **file);
