/* Opens ELF files as native files. That needs elfutils, so on macOS no file counts as ELF. */
#pragma once

#include "capture/code/native_file.h"

struct elf_file;

/* These take over their argument, and return a file that the caller frees, or NULL if there is no ELF file. */
struct native_file *native_elf_from_fd(int fd);
struct native_file *native_elf_wrap(struct elf_file *elf);
