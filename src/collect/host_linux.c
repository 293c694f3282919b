#include "collect/host.h"

#include "base/file.h"
#include "isa/isa.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

char *host_install_prefix(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *bin = path_folder(program ? program : "/usr/bin/hotasm");
    return path_folder(bin);
}

bool host_may_execute_in(const char *folder)
{
    struct statvfs status;
    return statvfs(folder, &status) == 0 && !(status.f_flag & ST_NOEXEC);
}

uint64_t host_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

void host_discard_front(int fd, uint64_t size)
{
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
}

static void describe_processor(struct writer *writer)
{
    /* Only the first processor's part: the kernel is slow to print them all. */
    AUTO_CLOSE int fd = file_open_regular("/proc/cpuinfo");
    AUTO(buffer_free) struct buffer text = {0};
    file_read_some(fd, 512, &text);
    char *field = strstr(buffer_text(&text), "model name"), *value = field ? strstr(field, ": ") : NULL;
    if (value) {
        value[strcspn(value, "\n")] = 0;
        writer_add_property(writer, "processor", value + 2);
    }
}

void host_describe(struct writer *writer)
{
    writer_add_property(writer, "architecture", isa_host_name());
    struct utsname names;
    if (uname(&names) == 0) {
        AUTO_FREE char *system = string_format("%s %s", names.sysname, names.release);
        writer_add_property(writer, "system", system);
    }
    describe_processor(writer);
}
