/* The running kernel's code: names from kallsyms, and bytes from kcore or from a vmlinux of the same build. */
#pragma once

#include "recording/writer.h"

struct kernel;

/*
 * Returns a kernel that the caller frees. `root` goes before /proc, /sys, /boot and the like. Nothing is read until the
 * first kernel sample.
 */
NEVER_NULL struct kernel *kernel_new(const char *root);

/* Returns the path of a vmlinux of the running build, which the caller frees, or NULL. */
char *kernel_image_path(const char *root);

/* Stores the function at `address`, unless that has been done. */
void kernel_store_function(struct kernel *kernel, struct writer *writer, uint64_t address);

/* Stores the lines of the stored functions, if there is a vmlinux with DWARF. */
void kernel_store_lines(struct kernel *kernel, struct writer *writer);

void kernel_free(struct kernel *kernel);
