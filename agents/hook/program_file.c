#include "hook/program_file.h"

#include "hook/settings.h"

#include <alloca.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#define DEFAULT_PATH "/bin:/usr/bin"

enum { FIRST_LINE_LIMIT = 256, NESTING_LIMIT = 4, NAME_LIMIT = 32, DYNAMIC_LIMIT = 256 };

/* The linker gives this name to the hook's own ELF header. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static bool read_at(int fd, void *into, size_t size, uint64_t offset)
{
    return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Finds a segment by its type, and for PT_LOAD by an address in it. */
static bool find_segment(int fd, const ElfW(Ehdr) * header, uint32_t type, uint64_t address, ElfW(Phdr) * segment)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (!read_at(fd, segment, sizeof *segment, header->e_phoff + i * sizeof *segment))
            return false;
        if (segment->p_type == type && (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    }
    return false;
}

/* AddressSanitizer's library ends a program in which another is loaded before it. It must be the first one needed. */
static bool needs_address_sanitizer(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    if (!find_segment(fd, header, PT_DYNAMIC, 0, &segment))
        return false;
    uint64_t names = 0, first_needed = 0;
    ElfW(Dyn) entry;
    for (size_t i = 0; i < DYNAMIC_LIMIT && !(names && first_needed); i++) {
        if (!read_at(fd, &entry, sizeof entry, segment.p_offset + i * sizeof entry) || entry.d_tag == DT_NULL)
            return false;
        names = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : names;
        first_needed = entry.d_tag == DT_NEEDED && !first_needed ? entry.d_un.d_val : first_needed;
    }
    char name[NAME_LIMIT] = "";
    return find_segment(fd, header, PT_LOAD, names, &segment) &&
           read_at(fd, name, sizeof name - 1, names - segment.p_vaddr + segment.p_offset + first_needed) &&
           (starts_with(name, "libasan.") || starts_with(name, "libclang_rt.asan"));
}

/* musl's loader does not expand $PLATFORM, and says nothing of a library that it cannot load. */
static bool is_for_musl(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    char loader[FIRST_LINE_LIMIT] = "";
    return find_segment(fd, header, PT_INTERP, 0, &segment) && segment.p_filesz < sizeof loader &&
           read_at(fd, loader, segment.p_filesz, segment.p_offset) && starts_with(base_name(loader), "ld-musl");
}

static bool has_platforms_folder(const char *hook)
{
    size_t length = (size_t)(base_name(hook) - hook);
    char *folder = alloca(length + sizeof HOOK_PLATFORMS_FOLDER);
    memcpy(folder, hook, length);
    memcpy(folder + length, HOOK_PLATFORMS_FOLDER, sizeof HOOK_PLATFORMS_FOLDER);
    return access(folder, X_OK) == 0;
}

static enum hook_fit fit_elf(int fd, const char *path, const char *inbox, const char *hook)
{
    ElfW(Ehdr) header;
    if (!read_at(fd, &header, sizeof header, 0))
        return HOOK_FITS;
    if (header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] || header.e_machine != own_header.e_machine) {
        if (starts_with(base_name(path), "java"))
            collector_leave_notice(inbox, NOTICE_JVM_IS_FOREIGN);
        return HOOK_DOES_NOT_FIT;
    }
    /* An emulator passes its environment on to a foreign program. */
    if (starts_with(base_name(path), "qemu-") || needs_address_sanitizer(fd, &header))
        return HOOK_DOES_NOT_FIT;
    return has_platforms_folder(hook) && !is_for_musl(fd, &header) ? HOOK_FITS_BY_PLATFORM : HOOK_FITS;
}

enum hook_fit hotasm_hook_fit(const char *path, const char *inbox, const char *hook)
{
    char start[FIRST_LINE_LIMIT], interpreter[FIRST_LINE_LIMIT];
    for (int depth = 0; depth <= NESTING_LIMIT; depth++) {
        int fd = access(path, X_OK) ? -1 : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (fd < 0)
            return HOOK_FITS;
        ssize_t size = pread(fd, start, sizeof start - 1, 0);
        start[size < 0 ? 0 : size] = 0;
        enum hook_fit fit = starts_with(start, ELFMAG) ? fit_elf(fd, path, inbox, hook) : HOOK_FITS;
        close(fd);
        if (!starts_with(start, "#!"))
            return fit;
        const char *word = start + strlen("#!") + strspn(start + strlen("#!"), " \t");
        size_t length = strcspn(word, " \t\n");
        memcpy(interpreter, word, length);
        interpreter[length] = 0;
        path = interpreter;
    }
    return HOOK_FITS;
}

enum hook_fit program_file_fit_command(const char *name, const char *inbox, const char *hook)
{
    if (strchr(name, '/'))
        return hotasm_hook_fit(name, inbox, hook);
    const char *folder = settings_value(environ, "PATH");
    folder = folder ? folder : DEFAULT_PATH;
    size_t name_size = strlen(name) + 1, room = strlen(folder) + 1 + name_size;
    room = room < PATH_MAX ? room : PATH_MAX;
    for (char *path = alloca(room);; folder++) {
        size_t length = strcspn(folder, ":");
        if (length + 1 + name_size <= room) {
            memcpy(path, folder, length);
            path[length] = '/';
            memcpy(path + length + (length > 0), name, name_size);
            if (access(path, X_OK) == 0)
                return hotasm_hook_fit(path, inbox, hook);
        }
        folder += length;
        if (!*folder)
            return HOOK_FITS;
    }
}
