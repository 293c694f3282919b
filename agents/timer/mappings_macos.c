#include "timer/mappings.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <mach-o/loader.h>
#include <mach/mach.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { COMMANDS_SIZE = 4096 };

static void send(uint64_t start, uint64_t size, uint64_t inode, const char *path, uint64_t now)
{
    char line[PATH_MAX + 100];
    int length = snprintf(line, sizeof line, "%" PRIx64 "-%" PRIx64 " r-xp 0 00:00 %" PRIu64 " %.*s\n", start,
                          start + size, inode, PATH_MAX, path);
    mappings_send(line, (size_t)length, start, start + size, now);
}

/* The code is in the first segment that has contents, which starts with the header. */
static uint64_t code_size(const uint8_t *commands, size_t size)
{
    struct segment_command_64 segment;
    for (size_t at = sizeof(struct mach_header_64); at + sizeof segment <= size; at += segment.cmdsize) {
        memcpy(&segment, commands + at, sizeof segment);
        if (!segment.cmdsize || (segment.cmd == LC_SEGMENT_64 && segment.filesize))
            return segment.cmdsize ? segment.vmsize : 0;
    }
    return 0;
}

/* The program may unload the image at any moment, so the kernel does the reading. */
static bool copy(const void *from, void *to, size_t size)
{
    return vm_read_overwrite(mach_task_self(), (vm_address_t)from, size, (vm_address_t)to, &(vm_size_t){0}) ==
           KERN_SUCCESS;
}

static bool send_image(uint64_t address, uint64_t now)
{
    Dl_info image;
    uint8_t commands[COMMANDS_SIZE];
    char name[PATH_MAX], real[PATH_MAX];
    if (!dladdr((const void *)(uintptr_t)address, &image) || !image.dli_fname ||
        strlcpy(name, image.dli_fname, sizeof name) >= sizeof name || !copy(image.dli_fbase, commands, sizeof commands))
        return false;
    struct mach_header_64 header;
    memcpy(&header, commands, sizeof header);
    uint64_t start = (uintptr_t)image.dli_fbase, size = code_size(commands, sizeof commands);
    /* An inode of 0 tells the collector to look in the shared cache. */
    struct stat status;
    bool is_file = !(header.flags & MH_DYLIB_IN_CACHE) && realpath(name, real) && stat(real, &status) == 0;
    if (address - start < size)
        send(start, size, is_file ? status.st_ino : 0, is_file ? real : name, now);
    return address - start < size;
}

void mappings_look_up(uint64_t address, uint64_t now)
{
    vm_address_t start = address;
    vm_size_t size;
    vm_region_submap_short_info_data_64_t region;
    natural_t depth = 0;
    mach_msg_type_number_t count = VM_REGION_SUBMAP_SHORT_INFO_COUNT_64;
    /* A submap is the shared cache, which also has stubs between its libraries. */
    if (!send_image(address, now) &&
        vm_region_recurse_64(mach_task_self(), &start, &size, &depth, (vm_region_recurse_info_t)&region, &count) ==
            KERN_SUCCESS &&
        start <= address && !region.is_submap)
        send(start, size, 0, "", now);
}
