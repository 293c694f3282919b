#include "preload/exec_hooks.h"

#include "preload/next_program.h"
#include "preload/symbols.h"

#include <linux/limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd/"

enum { DESCRIPTOR_PATH_SIZE = sizeof DESCRIPTOR_FOLDER "4294967295/" };

struct spawn_details {
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

struct exec_at_details {
    int fd, flags;
    const char *path;
};

struct shell_details {
    const char *command, *mode;
};

static long call_exec(const struct next_program *program, char *const *variables)
{
    return (program->searches_path ? NEXT(execvpe) : NEXT(execve))(program->path, program->arguments, variables);
}

static int exec(const char *path, bool searches_path, char *const *arguments, char *const *variables)
{
    return (int)agent_start_program(&(struct next_program){.path = path,
                                                           .searches_path = searches_path,
                                                           .arguments = arguments,
                                                           .variables = variables,
                                                           .call = call_exec});
}

/* Serves execl and its kin, whose arguments end with NULL. */
static int exec_listed(const char *path, bool searches_path, bool has_variables, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **arguments = __builtin_alloca(count * sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    return exec(path, searches_path, arguments, has_variables ? va_arg(rest, char **) : environment_current());
}

/* Returns the end of the path. */
static char *write_descriptor_path(char *path, int fd)
{
    char digits[DESCRIPTOR_PATH_SIZE] = {0}, *at = digits + sizeof digits - 1;
    for (unsigned rest = (unsigned)fd; rest || !*at; rest /= 10)
        *--at = (char)('0' + rest % 10);
    return stpcpy(stpcpy(path, DESCRIPTOR_FOLDER), at);
}

static long call_fexecve(const struct next_program *program, char *const *variables)
{
    return NEXT(fexecve)(*(const int *)program->details, program->arguments, variables);
}

/* Only glibc 2.34 and later have a function for this. */
static long call_exec_at(const struct next_program *program, char *const *variables)
{
    const struct exec_at_details *at = program->details;
    return NEXT_SYSCALL(SYS_execveat, at->fd, (long)at->path, (long)program->arguments, (long)variables, at->flags, 0);
}

long exec_hooks_exec_at(int folder_fd, const char *path, char *const *arguments, char *const *variables, int flags)
{
    struct next_program program = {.path = path,
                                   .arguments = arguments,
                                   .variables = variables,
                                   .call = call_exec_at,
                                   .details = &(struct exec_at_details){.fd = folder_fd, .flags = flags, .path = path}};
    if (path && *path != '/' && folder_fd != AT_FDCWD && strlen(path) < PATH_MAX) {
        char *whole = __builtin_alloca(DESCRIPTOR_PATH_SIZE + strlen(path));
        stpcpy(stpcpy(write_descriptor_path(whole, folder_fd), *path ? "/" : ""), path);
        program.path = whole;
        program.name = *path || !arguments ? NULL : arguments[0];
    }
    return agent_start_program(&program);
}

static long call_spawn(const struct next_program *program, char *const *variables)
{
    const struct spawn_details *spawn = program->details;
    return (program->searches_path ? NEXT(posix_spawnp) : NEXT(posix_spawn))(
        spawn->pid, program->path, spawn->actions, spawn->attributes, program->arguments, variables);
}

static int spawn(const char *path, bool searches_path, char *const *arguments, char *const *variables,
                 const struct spawn_details *details)
{
    return (int)agent_start_program(&(struct next_program){.kind = START_BY_SPAWN,
                                                           .path = path,
                                                           .searches_path = searches_path,
                                                           .may_change_folder = details->actions,
                                                           .arguments = arguments,
                                                           .variables = variables,
                                                           .call = call_spawn,
                                                           .details = details});
}

static long call_system(const struct next_program *program, char *const *variables)
{
    return NEXT(system)(((const struct shell_details *)program->details)->command);
}

static long call_popen(const struct next_program *program, char *const *variables)
{
    const struct shell_details *shell = program->details;
    return (long)NEXT(popen)(shell->command, shell->mode);
}

static long start_shell(long (*call)(const struct next_program *, char *const *), struct shell_details details)
{
    return agent_start_program(&(struct next_program){.kind = START_BY_SHELL,
                                                      .path = "/bin/sh",
                                                      .variables = environment_current(),
                                                      .call = call,
                                                      .details = &details});
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_HOOK int execve(const char *path, char *const arguments[], char *const variables[])
{
    return exec(path, false, arguments, variables);
}

AGENT_HOOK int execv(const char *path, char *const arguments[])
{
    return exec(path, false, arguments, environment_current());
}

AGENT_HOOK int execvpe(const char *name, char *const arguments[], char *const variables[])
{
    return exec(name, true, arguments, variables);
}

AGENT_HOOK int execvp(const char *name, char *const arguments[])
{
    return exec(name, true, arguments, environment_current());
}

#define LISTED_EXEC_HOOK(function, searches_path, has_variables)                                                       \
    AGENT_HOOK int function(const char *path, const char *first, ...)                                                  \
    {                                                                                                                  \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = exec_listed(path, searches_path, has_variables, first, rest);                                     \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

LISTED_EXEC_HOOK(execl, false, false)
LISTED_EXEC_HOOK(execle, false, true)
LISTED_EXEC_HOOK(execlp, true, false)

AGENT_HOOK int fexecve(int fd, char *const arguments[], char *const variables[])
{
    char path[DESCRIPTOR_PATH_SIZE];
    write_descriptor_path(path, fd);
    return (int)agent_start_program(&(struct next_program){.path = path,
                                                           .name = arguments[0],
                                                           .arguments = arguments,
                                                           .variables = variables,
                                                           .call = call_fexecve,
                                                           .details = &fd});
}

AGENT_HOOK int hook_execveat(int folder_fd, const char *path, char *const *arguments, char *const *variables,
                             int flags) __asm__("execveat");
int hook_execveat(int folder_fd, const char *path, char *const *arguments, char *const *variables, int flags)
{
    return (int)exec_hooks_exec_at(folder_fd, path, arguments, variables, flags);
}

#define SPAWN_HOOK(function, searches)                                                                                 \
    AGENT_HOOK int function(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,                   \
                            const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[])     \
    {                                                                                                                  \
        return spawn(path, searches, arguments, variables,                                                             \
                     &(struct spawn_details){.pid = pid, .actions = actions, .attributes = attributes});               \
    }

SPAWN_HOOK(posix_spawn, false)
SPAWN_HOOK(posix_spawnp, true)

AGENT_HOOK int system(const char *command)
{
    return (int)start_shell(call_system, (struct shell_details){.command = command});
}

AGENT_HOOK FILE *popen(const char *command, const char *mode)
{
    return (FILE *)start_shell(call_popen, (struct shell_details){.command = command, .mode = mode});
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
