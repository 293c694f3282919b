#include "hook/program_file.h"

#include "preload/system_call.h"

#include <alloca.h>
#include <string.h>

enum { NAME_LIMIT = 32, DYNAMIC_LIMIT = 256 };

static bool read_at(long fd, void *into, size_t size, uint64_t offset)
{
    return KERNEL(pread64, fd, into, size, offset) == (long)size;
}

/* Finds a segment by its type, and for PT_LOAD by an address in it. */
static bool find_segment(long fd, const Elf64_Ehdr *header, uint32_t type, uint64_t address, Elf64_Phdr *segment)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (!read_at(fd, segment, sizeof *segment, header->e_phoff + i * sizeof *segment))
            return false;
        if (segment->p_type == type && (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    }
    return false;
}

static bool read_first_needed_library(long fd, char name[NAME_LIMIT])
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr segment = {0};
    if (!read_at(fd, &header, sizeof header, 0) || !find_segment(fd, &header, PT_DYNAMIC, 0, &segment))
        return false;
    uint64_t names = 0, first_needed = 0;
    Elf64_Dyn entry = {0};
    for (size_t i = 0; i < DYNAMIC_LIMIT && !(names && first_needed); i++) {
        if (!read_at(fd, &entry, sizeof entry, segment.p_offset + i * sizeof entry) || entry.d_tag == DT_NULL)
            return false;
        names = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : names;
        first_needed = entry.d_tag == DT_NEEDED && !first_needed ? entry.d_un.d_val : first_needed;
    }
    return find_segment(fd, &header, PT_LOAD, names, &segment) &&
           read_at(fd, name, NAME_LIMIT - 1, names - segment.p_vaddr + segment.p_offset + first_needed);
}

/* AddressSanitizer's library ends a program in which another is loaded before it. It must be the first one needed. */
static bool needs_address_sanitizer(const char *path)
{
    long fd = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char name[NAME_LIMIT] = "";
    bool has_library = read_first_needed_library(fd, name);
    KERNEL(close, fd);
    return has_library && (preload_starts_with(name, "libasan.") || preload_starts_with(name, "libclang_rt.asan"));
}

static bool has_platforms_folder(const char *hook)
{
    size_t length = (size_t)(preload_base_name(hook) - hook);
    char *folder = alloca(length + sizeof HOOK_PLATFORMS_FOLDER);
    memcpy(folder, hook, length);
    memcpy(folder + length, HOOK_PLATFORMS_FOLDER, sizeof HOOK_PLATFORMS_FOLDER);
    return KERNEL(faccessat, AT_FDCWD, folder, X_OK) == 0;
}

/* The path is known only here, for a program that was found on PATH. */
static void inspect(preload_system_call *call, const char *path, char *const *arguments,
                    struct preload_verdict *verdict)
{
    preload_inspect(call, path, arguments, verdict);
    if (!verdict->is_missing && !verdict->problem && needs_address_sanitizer(preload_subject(verdict, path)))
        verdict->refuses_libraries = true;
}

enum hook_fit program_file_fit(const struct next_program *program, const char *inbox, const char *hook)
{
    struct preload_verdict verdict;
    next_program_examine(program, inspect, &verdict);
    const char *name = preload_base_name(preload_subject(&verdict, program->path));
    if (verdict.problem == TIMER_OTHER_MACHINE && preload_starts_with(name, "java"))
        collector_leave_notice(inbox, NOTICE_JVM_IS_FOREIGN);
    /* An emulator passes its environment on to a foreign program. */
    if (verdict.problem == TIMER_OTHER_MACHINE || verdict.refuses_libraries || preload_starts_with(name, "qemu-"))
        return HOOK_DOES_NOT_FIT;
    /* musl's loader does not expand $PLATFORM, and says nothing of a library that it cannot load. */
    return verdict.is_elf && !verdict.is_for_musl && has_platforms_folder(hook) ? HOOK_FITS_BY_PLATFORM : HOOK_FITS;
}

enum hook_fit hotasm_hook_fit(const char *path, char *const *arguments, const char *inbox, const char *hook)
{
    return program_file_fit(&(struct next_program){.path = path, .arguments = arguments}, inbox, hook);
}
