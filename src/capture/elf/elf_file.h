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
    int fd;              /* This is -1 for an image in memory. */
    struct buffer image; /* This is empty for a file on disk. */
    struct stat status;  /* This is the status from when the file was opened. */
    struct bytes build_id;
    VECTOR(GElf_Phdr) segments; /* Only the loadable segments are listed. */
};

/*
 * These return a file that the caller frees, or NULL if the input is not ELF. They take over `fd`, which may be
 * negative, and they copy `image`.
 */
struct elf_file *elf_file_from_fd(int fd);
struct elf_file *elf_file_from_bytes(struct bytes image);

/* Reads `size` bytes of a file into memory, and works like the two above. `fd` stays the caller's. */
struct elf_file *elf_file_copy_of(int fd, size_t size);

/* Returns the file's architecture, or NULL if hotasm cannot decode its code. */
const struct isa *elf_file_isa(const struct elf_file *file);

/* Returns the loadable segment that holds an address, or NULL. */
const GElf_Phdr *elf_file_segment_at_address(const struct elf_file *file, uint64_t address);

/* Appends what the file holds for these addresses. */
bool elf_file_read(const struct elf_file *file, uint64_t address, size_t size, struct buffer *out);

/* Returns the section with this name, or NULL if it is absent or has no contents. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

void elf_file_free(struct elf_file *file);
DEFINE_AUTO_POINTER(struct elf_file, elf_file_free)
