#include "capture/elf/native_elf.h"

#include "base/file.h"

struct native_file *native_elf_from_fd(int fd)
{
    file_close(&fd);
    return NULL;
}
