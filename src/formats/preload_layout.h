/*
 * Which programs may have the timer agent preloaded, on Linux. A loader that cannot load it prints an error, and a
 * program without a loader would hand it on unchecked. hotasm asks this of the command, and the agent of every program
 * after that, so it is all in this header, and needs no C library.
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
    bool is_missing;                     /* There is nothing here that exec would run. */
    char interpreter[PRELOAD_HEAD_SIZE]; /* For a script, this is the program that the verdict is about. */
};

static inline bool preload_is_runnable(preload_system_call *call, const char *path, struct stat *status)
{
    return call(SYS_newfstatat, AT_FDCWD, (long)path, (long)status, 0) == 0 && S_ISREG(status->st_mode) &&
           call(SYS_faccessat, AT_FDCWD, (long)path, X_OK, 0) == 0;
}

static inline const char *preload_base_name(const char *path)
{
    const char *base = path;
    for (; *path; path++)
        base = *path == '/' ? path + 1 : base;
    return base;
}

/* The loaders of glibc and musl have names such as ld-linux-x86-64.so.2, ld-2.17.so, ld.so and ld-musl-x86_64.so.1. */
static inline enum timer_problem preload_judge_loader(preload_system_call *call, long fd, const Elf64_Phdr *segment)
{
    char end[64] = {0};
    uint64_t size = segment->p_filesz < sizeof end ? segment->p_filesz : sizeof end - 1;
    if (call(SYS_pread64, fd, (long)end, (long)size, (long)(segment->p_offset + segment->p_filesz - size)) < 0)
        return TIMER_UNREADABLE;
    const char *name = preload_base_name(end);
    bool is_known = (strncmp(name, "ld-", 3) == 0 || strncmp(name, "ld.", 3) == 0) && strncmp(name, "ld-uC", 5) != 0;
    return is_known ? TIMER_NO_PROBLEM : TIMER_OTHER_LIBRARY;
}

static inline enum timer_problem preload_judge_elf(preload_system_call *call, long fd, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != PRELOAD_MACHINE)
        return TIMER_OTHER_MACHINE;
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = {0};
        if (call(SYS_pread64, fd, (long)&segment, sizeof segment, (long)(header->e_phoff + i * sizeof segment)) < 0)
            return TIMER_UNREADABLE;
        if (segment.p_type == PT_INTERP)
            return preload_judge_loader(call, fd, &segment);
    }
    return TIMER_STATIC;
}

/* The loader preloads nothing into a program that gains privileges. */
static inline bool preload_gains_privileges(preload_system_call *call, const char *path, const struct stat *status)
{
    long user = status->st_mode & S_ISUID ? status->st_uid : call(SYS_geteuid, 0, 0, 0, 0);
    long group = status->st_mode & S_ISGID ? status->st_gid : call(SYS_getegid, 0, 0, 0, 0);
    return user != call(SYS_getuid, 0, 0, 0, 0) || group != call(SYS_getgid, 0, 0, 0, 0) ||
           (user != 0 && call(SYS_getxattr, (long)path, (long)"security.capability", 0, 0) > 0);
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
static inline bool preload_judge_file(preload_system_call *call, const char *path, struct preload_verdict *verdict)
{
    struct stat status = {0};
    union {
        Elf64_Ehdr elf;
        char text[PRELOAD_HEAD_SIZE + 1];
    } head = {.text = ""};
    verdict->is_missing = !preload_is_runnable(call, path, &status);
    if (verdict->is_missing)
        return true;
    long fd = call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0);
    long size = fd < 0 ? fd : call(SYS_pread64, fd, (long)&head, PRELOAD_HEAD_SIZE, 0);
    bool is_script = false;
    if (size < 0)
        verdict->problem = size == -EMFILE || size == -ENFILE ? TIMER_NO_DESCRIPTOR : TIMER_UNREADABLE;
    else if (strncmp(head.text, ELFMAG, SELFMAG) == 0)
        verdict->problem =
            preload_gains_privileges(call, path, &status) ? TIMER_PRIVILEGED : preload_judge_elf(call, fd, &head.elf);
    else if (preload_find_interpreter(head.text, (size_t)size, verdict->interpreter))
        is_script = true;
    else
        verdict->problem = TIMER_OTHER_FORMAT;
    if (fd >= 0)
        call(SYS_close, fd, 0, 0, 0);
    return !is_script;
}

/* Under so low a limit, the agent's memory might be just what the program lacks. */
static inline bool preload_is_short_of_memory(preload_system_call *call)
{
    struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
    call(SYS_prlimit64, 0, RLIMIT_AS, 0, (long)&space);
    call(SYS_prlimit64, 0, RLIMIT_DATA, 0, (long)&data);
    return space.rlim_cur < PRELOAD_LEAST_MEMORY || data.rlim_cur < PRELOAD_LEAST_MEMORY;
}

/* Judges the program that an exec of `path` would run. The agent may go in if it is there and has no problem. */
static inline void preload_judge(preload_system_call *call, const char *path, struct preload_verdict *verdict)
{
    *verdict = (struct preload_verdict){0};
    int depth = 0;
    for (; depth <= PRELOAD_SCRIPT_DEPTH && !preload_judge_file(call, path, verdict); depth++)
        path = verdict->interpreter;
    verdict->is_missing = verdict->is_missing || depth > PRELOAD_SCRIPT_DEPTH;
    if (!verdict->is_missing && !verdict->problem && preload_is_short_of_memory(call))
        verdict->problem = TIMER_NO_MEMORY;
}
