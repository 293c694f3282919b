/* 64-bit Mach-O as a native file. The layouts are those of Apple's mach-o/loader.h, fat.h and nlist.h. */
#pragma once

#include "capture/code/native_file.h"

/*
 * Takes over `fd`, and returns a file that the caller frees. Returns NULL if `fd` is negative, or the file is not
 * Mach-O, or is fat and has no slice for `isa`.
 */
struct native_file *macho_from_fd(int fd, const struct isa *isa);

/* Does the same for a file's bytes, which must outlive the result. */
struct native_file *macho_from_bytes(struct bytes file, const struct isa *isa);

/*
 * Opens an image as the loader laid it out, with its header at `position` in `memory`, which must outlive the result.
 */
struct native_file *macho_from_memory(struct bytes memory, uint64_t position);
