#include "capture/elf/elf_file.h"

#include "base/file.h"

#include <elfutils/libdwelf.h>

enum { SEGMENT_LIMIT = 4096 };

static struct elf_file *finish_opening(struct elf_file *file)
{
    size_t count = 0;
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || elf_getphdrnum(file->elf, &count)) {
        elf_file_free(file);
        return NULL;
    }
    for (int i = 0; i < (int)MIN(count, SEGMENT_LIMIT); i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(file->elf, i, &segment) && segment.p_type == PT_LOAD)
            vector_push(&file->segments, segment);
    }
    const void *build_id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);
    file->build_id = (struct bytes){.data = build_id, .size = (size_t)MAX(size, 0)};
    return file;
}

struct elf_file *elf_file_from_fd(int fd)
{
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    struct elf_file *file = memory_zeroed(1, sizeof *file);
    file->fd = fd;
    if (fstat(fd, &file->status) == 0)
        file->elf = elf_begin(fd, ELF_C_READ, NULL);
    return finish_opening(file);
}

/* Takes over the buffer. */
static struct elf_file *open_image(struct buffer image)
{
    elf_version(EV_CURRENT);
    struct elf_file *file = memory_zeroed(1, sizeof *file);
    *file = (struct elf_file){.elf = elf_memory((char *)image.data, image.size), .fd = -1, .image = image};
    return finish_opening(file);
}

struct elf_file *elf_file_from_bytes(struct bytes image)
{
    struct buffer copy = {0};
    buffer_add(&copy, image.data, image.size);
    return open_image(copy);
}

struct elf_file *elf_file_copy_of(int fd, size_t size)
{
    struct buffer copy = {0};
    if (file_read_at(fd, buffer_reserve(&copy, size), size, 0))
        copy.size = size;
    return open_image(copy);
}

const struct isa *elf_file_isa(const struct elf_file *file)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return NULL;
    return isa_find(header.e_machine == EM_X86_64 ? "x86_64" : header.e_machine == EM_AARCH64 ? "aarch64" : NULL);
}

const GElf_Phdr *elf_file_segment_at_address(const struct elf_file *file, uint64_t address)
{
    vector_each (segment, &file->segments)
        if (address - segment->p_vaddr < segment->p_filesz)
            return segment;
    return NULL;
}

bool elf_file_read(const struct elf_file *file, uint64_t address, size_t size, struct buffer *out)
{
    const GElf_Phdr *segment = elf_file_segment_at_address(file, address);
    if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
        return false;
    uint64_t offset = segment->p_offset + (address - segment->p_vaddr);
    if (file->fd < 0) {
        if (offset > file->image.size || size > file->image.size - offset)
            return false;
        buffer_add(out, file->image.data + offset, size);
        return true;
    }
    if (!file_read_at(file->fd, buffer_reserve(out, size), size, offset))
        return false;
    out->size += size;
    return true;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    GElf_Shdr unused;
    header = header ? header : &unused;
    if (elf_getshdrstrndx(file->elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(file->elf, names, header->sh_name) : NULL;
        if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    file_close(&file->fd);
    buffer_free(&file->image);
    vector_free(&file->segments);
    free(file);
}
