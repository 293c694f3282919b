/* Does what mapped_file_open does, for callers that need more of ELF than a native file gives. It is for Linux only. */
#pragma once

#include "base/error.h"
#include "capture/elf/elf_file.h"
#include "formats/mapping_event.h"

struct error *mapped_elf_open(const struct mapping_event *mapping, const char *path, struct elf_file **file);
