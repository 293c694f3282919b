/*
 * Which programs may have an agent preloaded, on Linux. A loader that cannot load it prints an error, and a program
 * without a loader would hand it on unchecked. hotasm asks this of the command, and the hook and the timer agent of
 * every program after that, so it is all in this header, and needs no C library.
 */
#pragma once

#include "timer_layout.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"
#define PRELOAD_AGENT_NAME "libhotasm-timer"
/* A program built with AddressSanitizer would refuse to start with any library before its runtime. */
#define PRELOAD_ASAN_VARIABLE "ASAN_OPTIONS"
#define PRELOAD_ASAN_OPTION "verify_asan_link_order=0"

/* Older headers lack this call, whose number is the same on every architecture. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#ifdef __aarch64__
#define PRELOAD_MACHINE EM_AARCH64
#else
#define PRELOAD_MACHINE EM_X86_64
#endif

/* The kernel reads this much of a #! line, and follows this many of them. */
enum { PRELOAD_HEAD_SIZE = 256, PRELOAD_SCRIPT_DEPTH = 5 };
enum { PRELOAD_LEAST_MEMORY = 64 << 20 };

/* Makes a system call, and returns its result or minus its errno. */
typedef long preload_system_call(long number, long first, long second, long third, long fourth);

struct preload_verdict {
    enum timer_problem problem;
    bool is_missing;        /* There is nothing here that exec would run. */
    bool refuses_libraries; /* It would list a preloaded library, or complain of one. */
    bool is_elf, is_for_musl, is_loader;
    mode_t mode;
    uid_t owner;
    gid_t group;
    char interpreter[PRELOAD_HEAD_SIZE]; /* For a script, this is the program that the verdict is about. */
    const char *loaded;                  /* For a loader that is run by name, this is. */
};

/* Gives a verdict on the program that an exec of `path` would run. `arguments` may be NULL. */
typedef void preload_examiner(preload_system_call *call, const char *path, char *const *arguments,
                              struct preload_verdict *verdict);

/* Returns the path of the program that a verdict on `path` is about. */
static inline const char *preload_subject(const struct preload_verdict *verdict, const char *path)
{
    return verdict->loaded ? verdict->loaded : *verdict->interpreter ? verdict->interpreter : path;
}

static inline bool preload_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *preload_base_name(const char *path)
{
    const char *base = path;
    for (; *path; path++)
        base = *path == '/' ? path + 1 : base;
    return base;
}

/* The loaders of glibc and musl have names such as ld-linux-x86-64.so.2, ld-2.17.so, ld.so and ld-musl-x86_64.so.1. */
static inline bool preload_names_loader(const char *path, struct preload_verdict *verdict)
{
    const char *name = preload_base_name(path);
    verdict->is_for_musl |= preload_starts_with(name, "ld-musl");
    return preload_starts_with(name, "ld.so") ||
           (preload_starts_with(name, "ld-") && !preload_starts_with(name, "ld-uC"));
}

static inline enum timer_problem preload_inspect_loader(preload_system_call *call, long fd, const Elf64_Phdr *segment,
                                                        struct preload_verdict *verdict)
{
    char end[64] = {0};
    uint64_t size = segment->p_filesz < sizeof end ? segment->p_filesz : sizeof end - 1;
    if (call(SYS_pread64, fd, (long)end, (long)size, (long)(segment->p_offset + segment->p_filesz - size)) < 0)
        return TIMER_UNREADABLE;
    return preload_names_loader(end, verdict) ? TIMER_NO_PROBLEM : TIMER_OTHER_LIBRARY;
}

static inline enum timer_problem preload_inspect_elf(preload_system_call *call, long fd, const Elf64_Ehdr *header,
                                                     struct preload_verdict *verdict)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != PRELOAD_MACHINE)
        return TIMER_OTHER_MACHINE;
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = {0};
        if (call(SYS_pread64, fd, (long)&segment, sizeof segment, (long)(header->e_phoff + i * sizeof segment)) < 0)
            return TIMER_UNREADABLE;
        if (segment.p_type == PT_INTERP)
            return preload_inspect_loader(call, fd, &segment, verdict);
    }
    return TIMER_STATIC;
}

/* `head` has a NUL after its `size` bytes. Text without a #! line goes to the shell. */
static inline bool preload_find_interpreter(const char *head, size_t size, char *interpreter)
{
    bool has_line = head[0] == '#' && head[1] == '!';
    if (!has_line && strlen(head) < size)
        return false;
    const char *at = has_line ? head + 2 : "/bin/sh";
    while (*at == ' ' || *at == '\t')
        at++;
    while (*at && *at != ' ' && *at != '\t' && *at != '\n')
        *interpreter++ = *at++;
    *interpreter = 0;
    return true;
}

/* Returns false if the file is a script, whose interpreter is then in the verdict. */
static inline bool preload_inspect_file(preload_system_call *call, const char *path, struct preload_verdict *verdict)
{
    struct stat status = {0};
    union {
        Elf64_Ehdr elf;
        char text[PRELOAD_HEAD_SIZE + 1];
    } head = {.text = ""};
    /* A loader runs any file that it can read. */
    verdict->is_missing = call(SYS_newfstatat, AT_FDCWD, (long)path, (long)&status, 0) || !S_ISREG(status.st_mode) ||
                          call(SYS_faccessat, AT_FDCWD, (long)path, verdict->loaded ? R_OK : X_OK, 0);
    if (verdict->is_missing)
        return true;
    verdict->mode = status.st_mode;
    verdict->owner = status.st_uid;
    verdict->group = status.st_gid;
    long fd = call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0);
    long size = fd < 0 ? fd : call(SYS_pread64, fd, (long)&head, PRELOAD_HEAD_SIZE, 0);
    bool is_script = false;
    verdict->is_elf = preload_starts_with(head.text, ELFMAG);
    if (size < 0)
        verdict->problem = size == -EMFILE || size == -ENFILE ? TIMER_NO_DESCRIPTOR : TIMER_UNREADABLE;
    else if (verdict->is_elf)
        verdict->problem = preload_inspect_elf(call, fd, &head.elf, verdict);
    else if (preload_find_interpreter(head.text, (size_t)size, verdict->interpreter))
        is_script = true;
    else
        verdict->problem = TIMER_OTHER_FORMAT;
    if (fd >= 0)
        call(SYS_close, fd, 0, 0, 0);
    verdict->is_loader =
        verdict->problem == TIMER_STATIC && head.elf.e_type == ET_DYN && preload_names_loader(path, verdict);
    return !is_script;
}

/* Returns the program in a loader's arguments, or NULL if an option such as --list keeps it from running one. */
static inline const char *preload_find_loaded(char *const *arguments)
{
    static const char with_value[][16] = {"--library-path", "--inhibit-rpath", "--audit",
                                          "--preload",      "--argv0",         "--glibc-hwcaps-"};
    for (arguments += *arguments != NULL; *arguments && preload_starts_with(*arguments, "--"); arguments++) {
        bool has_value = false;
        for (size_t i = 0; i < sizeof with_value / sizeof *with_value; i++)
            has_value |= preload_starts_with(*arguments, with_value[i]);
        if (has_value && arguments[1])
            arguments++;
        else if (strcmp(*arguments, "--inhibit-cache") != 0 && strcmp(*arguments, "--") != 0)
            return NULL;
    }
    return *arguments;
}

/* This preload_examiner looks only at the files. */
static inline void preload_inspect(preload_system_call *call, const char *path, char *const *arguments,
                                   struct preload_verdict *verdict)
{
    *verdict = (struct preload_verdict){0};
    int depth = 0;
    for (; depth <= PRELOAD_SCRIPT_DEPTH && !preload_inspect_file(call, path, verdict); depth++)
        path = verdict->interpreter;
    verdict->is_missing = verdict->is_missing || depth > PRELOAD_SCRIPT_DEPTH;
    if (!verdict->is_loader || depth || !arguments)
        return;
    verdict->problem = TIMER_NO_PROBLEM;
    verdict->loaded = preload_find_loaded(arguments);
    verdict->refuses_libraries =
        !verdict->loaded || !preload_inspect_file(call, verdict->loaded, verdict) || verdict->is_missing;
    verdict->is_missing = false;
}

/* The loader preloads nothing into a program that gains privileges. A file that is given to a loader gains none. */
static inline bool preload_gains_privileges(preload_system_call *call, const char *path,
                                            const struct preload_verdict *verdict)
{
    mode_t mode = verdict->loaded ? 0 : verdict->mode;
    long user = mode & S_ISUID ? verdict->owner : call(SYS_geteuid, 0, 0, 0, 0);
    long group = mode & S_ISGID ? verdict->group : call(SYS_getegid, 0, 0, 0, 0);
    return user != call(SYS_getuid, 0, 0, 0, 0) || group != call(SYS_getgid, 0, 0, 0, 0) ||
           (user != 0 && !verdict->loaded && call(SYS_getxattr, (long)path, (long)"security.capability", 0, 0) > 0);
}

/* Under so low a limit, the agent's memory might be just what the program lacks. */
static inline bool preload_is_short_of_memory(preload_system_call *call)
{
    struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
    call(SYS_prlimit64, 0, RLIMIT_AS, 0, (long)&space);
    call(SYS_prlimit64, 0, RLIMIT_DATA, 0, (long)&data);
    return space.rlim_cur < PRELOAD_LEAST_MEMORY || data.rlim_cur < PRELOAD_LEAST_MEMORY;
}

/* This preload_examiner is the timer agent's, which may go in if the program is there and has no problem. */
static inline void preload_judge(preload_system_call *call, const char *path, char *const *arguments,
                                 struct preload_verdict *verdict)
{
    preload_inspect(call, path, arguments, verdict);
    if (verdict->is_missing || verdict->refuses_libraries)
        return;
    if (verdict->is_elf && preload_gains_privileges(call, preload_subject(verdict, path), verdict))
        verdict->problem = TIMER_PRIVILEGED;
    else if (!verdict->problem && preload_is_short_of_memory(call))
        verdict->problem = TIMER_NO_MEMORY;
}
