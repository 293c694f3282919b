/* An open ELF file. It is read, never mapped, so a file that shrinks under us cannot crash us. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "isa/isa.h"

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

struct elf_file {
    Elf *elf;
    int fd;              /* -1 for an image in memory. */
    struct buffer image; /* Empty for a file. */
    struct stat status;  /* As it was when opened. */
    struct bytes build_id;
    VECTOR(GElf_Phdr) segments; /* The loadable ones. */
};

/* Takes over `fd`. NULL if it is negative or the file is not ELF. */
struct elf_file *elf_file_from_fd(int fd);
struct elf_file *elf_file_from_bytes(struct bytes image);

/* NULL if hotasm does not decode its code. */
const struct isa *elf_file_isa(const struct elf_file *file);

const GElf_Phdr *elf_file_segment_at_offset(const struct elf_file *file, uint64_t file_offset);
const GElf_Phdr *elf_file_segment_at_address(const struct elf_file *file, uint64_t address);

/* Appends what the file holds for these addresses. */
bool elf_file_read(const struct elf_file *file, uint64_t address, size_t size, struct buffer *out);

/* NULL unless the section is there and has contents. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

void elf_file_free(struct elf_file *file);
DEFINE_AUTO_POINTER(struct elf_file, elf_file_free)
