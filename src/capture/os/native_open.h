/* Opens a file of native code in whichever format it has. */
#pragma once

#include "capture/code/native_file.h"

/*
 * Takes over `fd`, and returns a file that the caller frees, or NULL if `fd` is negative or the file is not native
 * code. `isa` chooses among the slices of a fat file.
 */
struct native_file *native_file_from_fd(int fd, const struct isa *isa);
