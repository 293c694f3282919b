#include "capture/os/system.h"

#include "base/file.h"
#include "formats/proc_maps.h"

#include <errno.h>
#include <sys/uio.h>

void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context)
{
    AUTO_FREE char *text = file_text("/proc/%u/maps", pid);
    struct mapping_event mapping = {.time = time, .pid = pid};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (proc_maps_parse_line(line, &mapping))
            visit(context, &mapping);
}

void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context)
{
}

char *system_process_root(uint32_t pid)
{
    return string_format("/proc/%u/root", pid);
}

bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    struct iovec here = {.iov_base = bytes, .iov_len = size},
                 there = {.iov_base = (void *)(uintptr_t)address, .iov_len = size};
    ssize_t copied = process_vm_readv((pid_t)pid, &here, 1, &there, 1, 0);
    if (copied >= 0 || errno != ENOSYS)
        return copied == (ssize_t)size;
    /* Emulators lack process_vm_readv. */
    AUTO_FREE char *path = string_format("/proc/%u/mem", pid);
    AUTO_CLOSE int fd = file_open_regular(path);
    return fd >= 0 && file_read_at(fd, bytes, size, address);
}
