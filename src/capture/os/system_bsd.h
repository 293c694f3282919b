/* What macOS and FreeBSD share. */
#pragma once

#include "capture/os/system.h"

/* As system_open_mapped_file, for a file that has only its path and its inode to be known by. */
struct error *system_open_by_path(const struct mapping_event *mapping, const char *path, struct native_file **file);
