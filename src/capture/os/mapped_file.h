/* Opens the files that a running process has mapped. Each platform has its own way. */
#pragma once

#include "base/error.h"
#include "capture/code/native_file.h"
#include "formats/mapping_event.h"

/*
 * Opens the very file that was mapped, and no other that has its path by now. The caller frees it. If there is neither
 * a file nor an error, the file is not native code.
 */
struct error *mapped_file_open(const struct mapping_event *mapping, const char *path, struct native_file **file);

/* Returns a copy in memory of a file on disk, which the caller frees, or NULL if none can be made. */
struct native_file *mapped_file_copy(const struct native_file *file);
