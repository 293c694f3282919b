#include "capture/os/system.h"

#include "base/file.h"
#include "base/sysctl_bsd.h"

#include <fcntl.h>
#include <sys/user.h>

void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context)
{
}

void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context)
{
    AUTO(buffer_free) struct buffer reply = {0};
    sysctl_read(SYSCTL_NAME(CTL_KERN, KERN_PROC, KERN_PROC_VMMAP, (int)pid), &reply);
    /* Each entry is cut off after its path. */
    for (size_t at = 0; at + offsetof(struct kinfo_vmentry, kve_path) < reply.size;) {
        const struct kinfo_vmentry *entry = (const struct kinfo_vmentry *)(reply.data + at);
        bool is_file = entry->kve_type == KVME_TYPE_VNODE && *entry->kve_path;
        if (entry->kve_structsize <= 0)
            break;
        if (entry->kve_protection & KVME_PROT_EXEC)
            visit(context, &(struct mapping_event){.time = time,
                                                   .address = entry->kve_start,
                                                   .size = entry->kve_end - entry->kve_start,
                                                   .file_offset = is_file ? entry->kve_offset : 0,
                                                   .pid = pid,
                                                   .path = is_file ? entry->kve_path : "//anon",
                                                   .inode = is_file ? entry->kve_vn_fileid : 0});
        at += (size_t)entry->kve_structsize;
    }
}

/* This works only where procfs is mounted. ptrace is not used, because it would stop the program. */
bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    AUTO_FREE char *path = string_format("/proc/%u/mem", pid);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && file_read_at(fd, bytes, size, address);
}
