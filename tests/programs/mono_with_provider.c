/* Preloaded, this makes Mono seem a Mach-O program with a DTrace provider of its own, as it is on macOS. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

static const struct {
    uint32_t header[8], segment[18];
    char section[80];
} image = {.header = {0xfeedfacf, [4] = 1, 152}, .segment = {0x19, 152, [16] = 1}, .section = "__dof_mono"};

int dladdr(const void *address, Dl_info *found)
{
    int is_found = ((__typeof__(&dladdr))dlsym(RTLD_NEXT, "dladdr"))(address, found);
    if (address == dlsym(RTLD_DEFAULT, "mono_profiler_create"))
        found->dli_fbase = (void *)&image;
    return is_found;
}
