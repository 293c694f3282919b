#include "capture/os/mapped_elf.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/elf/memory_image.h"
#include "capture/os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Every 64-bit process has the same vdso, so ours will do. */
static struct error *open_vdso(const struct mapping_event *mapping, struct elf_file **file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (header && mapping->address > UINT32_MAX) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        *file = elf_file_from_bytes((struct bytes){.data = (const uint8_t *)header, .size = size});
    }
    return *file ? NULL : error_new("it is the vdso of a 32-bit process");
}

static double seconds_since(struct timespec stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)(now.tv_sec - stamp.tv_sec) + (double)(now.tv_nsec - stamp.tv_nsec) / 1e9;
}

/* Returns how long before the mapping was made a file's timestamp lies. It is negative for a later timestamp. */
static double seconds_before(const struct mapping_event *mapping, struct timespec stamp)
{
    return seconds_since(stamp) - time_in_seconds(saturating_subtract(clock_now(), mapping->time));
}

static bool is_the_mapped_file(const struct elf_file *file, const struct mapping_event *mapping)
{
    if (mapping->build_id.size)
        return bytes_equal(file->build_id, mapping->build_id);
    double unchanged_for = seconds_before(mapping, file->status.st_ctim);
    /* A change that has yet to happen was timed by a file server, or a VM's host, whose clock is ahead of ours. */
    bool has_other_clock = seconds_since(file->status.st_ctim) < 0;
    if (file->status.st_ino == mapping->inode)
        return unchanged_for >= 0 || has_other_clock || seconds_before(mapping, file->status.st_mtim) >= 0;
    /* On an overlay, stat and the kernel's mapping may give different inode numbers for one file. */
    return unchanged_for > 1 && !strstr(mapping->path, " (deleted)");
}

/* The kernel's paths have no links in them. One that has now is the program's doing, and may lead anywhere. */
static int open_without_links(const char *candidate, const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(candidate);
    AUTO_FREE char *link = string_format("/proc/self/fd/%d", fd);
    char real[PATH_MAX] = {0};
    if (fd < 0 || readlink(link, real, sizeof real - 1) < 0 || text_ends_with(real, path))
        return file_take(&fd);
    errno = ELOOP;
    return -1;
}

struct error *mapped_elf_open(const struct mapping_event *mapping, const char *path, struct elf_file **file)
{
    if (strcmp(path, "[vdso]") == 0)
        return open_vdso(mapping, file);
    AUTO_FREE char *in_root = string_format("/proc/%u/root%s", mapping->pid, path);
    AUTO_FREE char *program = string_format("/proc/%u/exe", mapping->pid);
    AUTO_FREE char *by_address = string_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
                                               mapping->address, mapping->address + mapping->size);
    const char *const candidates[] = {path, in_root, by_address, program};
    int failure = 0;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        bool named_alike = candidates[i] == path || candidates[i] == in_root;
        int fd = named_alike ? open_without_links(candidates[i], path) : file_open_regular(candidates[i]);
        if (fd < 0 && i == 0)
            failure = errno;
        struct stat status;
        bool same_inode = fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == mapping->inode;
        AUTO_POINTER(elf_file_free) struct elf_file *opened = elf_file_from_fd(fd);
        if (!opened && same_inode)
            return NULL;
        if (opened && (named_alike || same_inode || mapping->build_id.size) && is_the_mapped_file(opened, mapping)) {
            *file = TAKE(opened);
            return NULL;
        }
    }
    AUTO_POINTER(elf_file_free) struct elf_file *loaded = memory_image_read(mapping, system_read_memory);
    if (loaded && (!mapping->build_id.size || bytes_equal(loaded->build_id, mapping->build_id))) {
        *file = TAKE(loaded);
        return NULL;
    }
    if (failure && failure != ENOENT)
        return error_system(failure, "cannot open the file");
    return error_new("the file was %s before hotasm could open it; keep it in place for a second longer",
                     failure ? "deleted" : "replaced");
}
