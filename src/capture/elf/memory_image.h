/* Rebuilds a deleted library from the memory of a process that has it loaded. It has the exported names only. */
#pragma once

#include "capture/elf/elf_file.h"
#include "formats/mapping_event.h"

typedef bool memory_reader(uint32_t pid, uint64_t address, void *bytes, size_t size);

/* Returns a file that the caller frees, or NULL if the process has gone, may not be read, or has no ELF file there. */
struct elf_file *memory_image_read(const struct mapping_event *mapping, memory_reader *read_memory);
