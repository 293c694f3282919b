/*
 * Reads HotSpot's tables by the agent's own code, and prints what it finds. Each line of standard input is a question.
 *
 *   hotspot_tables libjvm.so
 *   hotspot_tables libjvm.dylib INITIALISER...
 *
 * For a file of macOS, it does what that system's loader would: it lays out the segments, rebases the pointers, and
 * runs the functions at the given offsets, which fill in the tables. Its dlsym then finds nothing.
 */
#include "common/loaded_macho.h"
#include "jvm/vm_structs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IMAGE_ROOM = 64 << 20, SEGMENT_LIMIT = 16, LC_SEGMENT_64 = 0x19, LC_DYLD_INFO_ONLY = 0x80000022 };

static char *image;
static const char *path;

int dladdr(const void *address, Dl_info *found)
{
    static char other_format[64];
    *found = (Dl_info){.dli_fname = path, .dli_fbase = image ? image : other_format};
    return 1;
}

static uint64_t take_number(const uint8_t **at)
{
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        number |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80)
            return number;
    }
}

static void rebase(const uint8_t *at, char *const *segments)
{
    for (char *slot = NULL; *at;) {
        uint8_t opcode = *at >> 4, small = *at++ & 15;
        uint64_t count = opcode == 5 ? small : opcode == 6 || opcode == 8 ? take_number(&at) : opcode == 7;
        uint64_t skip = opcode >= 7 ? take_number(&at) : 0;
        slot = opcode == 2 ? segments[small] : slot;
        slot += opcode == 2 || opcode == 3 ? take_number(&at) : opcode == 4 ? small * sizeof slot : 0;
        for (; count; count--, slot += sizeof slot + skip)
            *(uintptr_t *)slot += (uintptr_t)image;
    }
}

static void load(char **initialisers)
{
    int fd = open(path, O_RDONLY);
    const char *file = mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0), *command = file + 32;
    char *segments[SEGMENT_LIMIT], **next_segment = segments;
    image = mmap(NULL, IMAGE_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t left = ((const uint32_t *)file)[4]; left; left--, command += ((const uint32_t *)command)[1]) {
        const uint32_t *words = (const uint32_t *)command;
        const uint64_t *place = (const uint64_t *)(command + 24);
        if (words[0] == LC_SEGMENT_64) {
            *next_segment++ = memcpy(image + place[0], file + place[2], place[3]);
            if (!place[2])
                mprotect(image, place[1], PROT_READ | PROT_EXEC);
        } else if (words[0] == LC_DYLD_INFO_ONLY) {
            rebase((const uint8_t *)file + words[2], segments);
        }
    }
    for (; *initialisers; initialisers++)
        ((void (*)(void))(image + strtoul(*initialisers, NULL, 16)))();
}

static void print_constant(const char *name, int64_t value)
{
    printf("%s=%lld ", name, (long long)value);
}

int main(int argc, char **argv)
{
    path = argv[1];
    if (strstr(path, ".dylib"))
        load(argv + 2);
    else
        dlopen(path, RTLD_LAZY);
    if (!vm_structs_open(NULL))
        return puts("no tables") < 0;
    for (char kind[16], first[128], second[128]; scanf("%15s %127s %127s", kind, first, second) == 3; puts("")) {
        struct vm_field field = vm_field(first, second);
        if (strcmp(kind, "field") == 0 && field.exists)
            printf("%zu %zu", field.width, field.offset);
        else if (strcmp(kind, "static") == 0 && field.address)
            printf("%tx", (const char *)field.address - image);
        else if (strcmp(kind, "type") == 0)
            printf("%zu", vm_type_size(first));
        else if (strcmp(kind, "flag") == 0 && vm_flag(first))
            printf("%d", *(const int *)vm_flag(first));
        else if (strcmp(kind, "constants") == 0)
            vm_visit_constants(first, print_constant);
        else if (strcmp(kind, "section") == 0)
            printf("%d", loaded_macho_has_section((struct loaded_macho){image, IMAGE_ROOM}, first));
        else if (strcmp(kind, "untested") == 0)
            printf("%d", vm_is_untested());
    }
    return 0;
}
