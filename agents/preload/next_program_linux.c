#include "preload/next_program.h"

#include "preload/symbols.h"
#include "preload/system_call.h"

#include <linux/limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* The caller's stack may be small, so a larger environment is mapped. */
enum { STACK_LIMIT = 4096, MAPPING_LIMIT = 64 };

/* A child of vfork leaves its mapping in the parent. The thread that it came from removes that the next time. */
static struct mapping {
    _Atomic uintptr_t thread;
    long address;
    size_t size;
} mappings[MAPPING_LIMIT];

bool next_program_only_lists_libraries(const struct next_program *program)
{
    return environment_get(program->variables, "LD_TRACE_LOADED_OBJECTS");
}

/* The path takes no more of the stack than it needs. */
__attribute__((noinline)) static void examine_in_folder(const struct next_program *program, const char *folder,
                                                        size_t length, preload_examiner *examine,
                                                        struct preload_verdict *verdict)
{
    char *path = __builtin_alloca(length + strlen(program->path) + 2);
    memcpy(path, folder, length);
    stpcpy(stpcpy(path + length, length ? "/" : ""), program->path);
    examine(kernel_call_with_four, path, program->arguments, verdict);
}

void next_program_examine(const struct next_program *program, preload_examiner *examine,
                          struct preload_verdict *verdict)
{
    const char *name = program->path;
    if (!program->searches_path || preload_base_name(name) != name || strlen(name) > NAME_MAX) {
        examine(kernel_call_with_four, name, program->arguments, verdict);
        return;
    }
    const char *folder = environment_get(environment_current(), "PATH");
    *verdict = (struct preload_verdict){.is_missing = true};
    for (folder = folder ? folder : "/bin:/usr/bin"; verdict->is_missing; folder++) {
        size_t length = 0;
        while (folder[length] && folder[length] != ':')
            length++;
        if (length < PATH_MAX)
            examine_in_folder(program, folder, length, examine, verdict);
        folder += length;
        if (!*folder)
            break;
    }
}

static void unmap(struct mapping *mapping)
{
    if (mapping->address > 0)
        KERNEL(munmap, mapping->address, mapping->size);
    mapping->address = 0;
}

/* Returns the calling thread's entry, or NULL if all are taken. */
static struct mapping *claim_mapping(void)
{
    /* An old glibc without its library for threads calls the only thread 0. */
    uintptr_t thread = (NEXT(pthread_self) ? (uintptr_t)NEXT(pthread_self)() : 0) + 1;
    for (struct mapping *mapping = mappings; mapping < mappings + MAPPING_LIMIT; mapping++)
        if (mapping->thread == thread)
            return mapping;
    for (struct mapping *mapping = mappings; mapping < mappings + MAPPING_LIMIT; mapping++)
        if (atomic_compare_exchange_strong(&mapping->thread, &(uintptr_t){0}, thread))
            return mapping;
    return NULL;
}

static long start_with_mapping(const struct next_program *program, const struct environment_change *change, size_t size)
{
    struct mapping spare = {0}, *mapping = claim_mapping();
    mapping = mapping ? mapping : &spare;
    unmap(mapping);
    mapping->size = size;
    mapping->address = KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    long result = program->call(program, mapping->address < 0
                                             ? program->variables
                                             : environment_copy(program->variables, change, (void *)mapping->address));
    unmap(mapping);
    mapping->thread = 0;
    return result;
}

static long start_by_shell(const struct next_program *program, const struct environment_change *change)
{
    environment_begin_showing(change);
    long result = program->call(program, NULL);
    environment_end_showing();
    return result;
}

long next_program_start(const struct next_program *program, const struct environment_change *change)
{
    if (!change || (program->kind == START_BY_SHELL && !change->library))
        return program->call(program, program->variables);
    if (program->kind == START_BY_SHELL)
        return start_by_shell(program, change);
    size_t size = environment_size(program->variables, change);
    if (size > STACK_LIMIT && !change->avoids_system_calls)
        return start_with_mapping(program, change, size);
    return program->call(program, environment_copy(program->variables, change, __builtin_alloca(size)));
}
