#include "capture/os/system.h"

#include "capture/macho/shared_cache.h"

#include <libproc.h>
#include <mach/mach.h>
#include <unistd.h>

void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context)
{
    struct bytes cache = shared_cache_of_host();
    uint64_t start = (uintptr_t)cache.data;
    struct cached_image image;
    if (address - start < cache.size && shared_cache_find_position(cache, address - start, &image))
        visit(context,
              &(struct mapping_event){
                  .time = time, .address = start + image.position, .size = image.size, .pid = pid, .path = image.path});
}

/* This takes no task port, so it works under SIP. */
void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context)
{
    struct bytes cache = shared_cache_of_host();
    struct proc_regionwithpathinfo found;
    const struct proc_regioninfo *region = &found.prp_prinfo;
    struct mapping_event last = {0};
    for (uint64_t at = 0; proc_pidinfo((pid_t)pid, PROC_PIDREGIONPATHINFO, at, &found, sizeof found) == sizeof found &&
                          region->pri_address + region->pri_size > at;
         at = region->pri_address + region->pri_size) {
        bool is_shared =
            region->pri_flags & PROC_REGION_SUBMAP || region->pri_address - (uintptr_t)cache.data < cache.size;
        if (!(region->pri_protection & VM_PROT_EXECUTE) || is_shared)
            continue;
        char *path = found.prp_vip.vip_path;
        path[sizeof found.prp_vip.vip_path - 1] = 0;
        uint64_t inode = *path ? found.prp_vip.vip_vi.vi_stat.vst_ino : 0;
        /* A file's code starts with its header. The kernel's own offset would count from the start of a fat file. */
        bool goes_on = inode && inode == last.inode && region->pri_address == last.address + last.size;
        last = (struct mapping_event){.time = time,
                                      .address = region->pri_address,
                                      .size = region->pri_size,
                                      .file_offset = goes_on ? last.file_offset + last.size : 0,
                                      .pid = pid,
                                      .path = *path ? path : "//anon",
                                      .inode = inode};
        visit(context, &last);
    }
}

/* Only root gets the task port, and not that of a hardened program. For anyone else, asking may raise a dialog. */
bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    mach_port_t task;
    if (geteuid() != 0 || task_for_pid(mach_task_self(), (pid_t)pid, &task) != KERN_SUCCESS)
        return false;
    vm_size_t copied = 0;
    kern_return_t result = vm_read_overwrite(task, address, size, (vm_address_t)bytes, &copied);
    mach_port_deallocate(mach_task_self(), task);
    return result == KERN_SUCCESS && copied == size;
}
