#include "capture/os/mapped_file_bsd.h"

#include "capture/elf/elf_file.h"
#include "capture/elf/native_elf.h"

struct error *mapped_file_open(const struct mapping_event *mapping, const char *path, struct native_file **file)
{
    return mapped_file_open_by_path(mapping, path, file);
}

struct native_file *mapped_file_copy(const struct native_file *file)
{
    return native_elf_wrap(elf_file_copy_of(file->fd, (size_t)file->status.st_size));
}
