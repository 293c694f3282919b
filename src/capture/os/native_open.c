#include "capture/os/native_open.h"

#include "base/file.h"
#include "capture/elf/native_elf.h"
#include "capture/macho/macho_file.h"

struct native_file *native_file_from_fd(int fd, const struct isa *isa)
{
    char magic[4];
    bool is_elf = fd >= 0 && file_read_at(fd, magic, sizeof magic, 0) && memcmp(magic, "\177ELF", sizeof magic) == 0;
    return is_elf ? native_elf_from_fd(fd) : macho_from_fd(fd, isa);
}
