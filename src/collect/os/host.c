#include "collect/os/host.h"

#include "base/file.h"
#include "collect/os/processor.h"
#include "isa/isa.h"

#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

char *host_installed_path(const char *folder, const char *name)
{
    AUTO_FREE char *program = host_program_path();
    AUTO_FREE char *bin = path_folder(program ? program : "/usr/bin/hotasm");
    AUTO_FREE char *prefix = path_folder(bin);
    return string_format("%s/%s/%s", strcmp(prefix, "/") == 0 ? "" : prefix, folder, name);
}

struct disk_room host_disk_room(int fd)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk))
        return (struct disk_room){.bytes = UINT64_MAX, .files = UINT64_MAX};
    uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    return (struct disk_room){.bytes = disk.f_blocks ? blocks * disk.f_frsize : UINT64_MAX,
                              .files = disk.f_files ? disk.f_ffree : UINT64_MAX};
}

void host_describe(struct writer *writer)
{
    writer_add_property(writer, "architecture", isa_host_name());
    struct utsname names;
    if (uname(&names) == 0) {
        AUTO_FREE char *system = string_format("%s %s", names.sysname, names.release);
        writer_add_property(writer, "system", system);
    }
    AUTO_FREE char *processor = host_processor();
    if (processor)
        writer_add_property(writer, "processor", processor);
    processor_describe(writer);
}
