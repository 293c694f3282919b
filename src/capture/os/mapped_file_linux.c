#include "capture/os/mapped_file.h"

#include "capture/elf/native_elf.h"
#include "capture/os/mapped_elf.h"

struct error *mapped_file_open(const struct mapping_event *mapping, const char *path, struct native_file **file)
{
    struct elf_file *elf = NULL;
    TRY(mapped_elf_open(mapping, path, &elf));
    *file = native_elf_wrap(elf);
    return NULL;
}

struct native_file *mapped_file_copy(const struct native_file *file)
{
    return native_elf_wrap(elf_file_copy_of(file->fd, (size_t)file->status.st_size));
}
