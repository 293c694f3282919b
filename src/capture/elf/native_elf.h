/* ELF as a native file. It takes elfutils, so on macOS no file is ELF. */
#pragma once

#include "capture/code/native_file.h"

struct elf_file;

/* These take over their argument, and give NULL for none. */
struct native_file *native_elf_from_fd(int fd);
struct native_file *native_elf_wrap(struct elf_file *elf);
