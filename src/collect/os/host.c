#include "collect/os/host.h"

#include "base/file.h"
#include "isa/isa.h"

#include <sys/utsname.h>

char *host_installed_path(const char *folder, const char *name)
{
    AUTO_FREE char *program = host_program_path();
    AUTO_FREE char *bin = path_folder(program ? program : "/usr/bin/hotasm");
    AUTO_FREE char *prefix = path_folder(bin);
    return string_format("%s/%s/%s", strcmp(prefix, "/") == 0 ? "" : prefix, folder, name);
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
}
