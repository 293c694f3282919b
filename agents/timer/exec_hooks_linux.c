/* The hooks by which the preloaded agent follows the program into those that it starts. */
#include "timer/environment.h"
#include "timer/kernel.h"
#include "timer/next_program.h"
#include "timer/preload.h"
#include "timer/symbols.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A larger environment is mapped. After a vfork that mapping stays in the parent, so it is the exception. */
enum { STACK_LIMIT = 4096, DIGIT_LIMIT = 12 };

struct start {
    struct next_program program;
    int (*call)(const struct start *start, char *const *variables);
    char *const *arguments;
    bool has_agent;
    int fd;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int run(struct start *start)
{
    char *const *variables = start->program.variables;
    start->has_agent = next_program_takes_agent(&start->program);
    if (!start->has_agent && (!environment_has_agent(variables) || preload_is_for_other_hotasm(variables)))
        return start->call(start, variables);
    size_t size = environment_size(variables);
    bool is_mapped = size > STACK_LIMIT && !preload_has_withdrawn();
    long memory = is_mapped ? KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1)
                            : (long)__builtin_alloca(size);
    if (memory < 0)
        return start->call(start, variables);
    int result = start->call(
        start, (start->has_agent ? environment_with_agent : environment_without_agent)(variables, (void *)memory));
    if (is_mapped)
        KERNEL(munmap, memory, size);
    return result;
}

/* Linux discards a timer's pending signal in an exec. A sandbox that did not would end the new program with it. */
static int replace_program(struct start *start)
{
    preload_start();
    struct thread *thread = preload_own_thread();
    bool had_timer = thread && threads_stop_timer(thread);
    preload_unblock_signal();
    int result = run(start);
    if (had_timer)
        threads_start_timer(thread);
    return result;
}

static int call_exec(const struct start *start, char *const *variables)
{
    return (start->program.searches_path ? NEXT(execvpe) : NEXT(execve))(start->program.path, start->arguments,
                                                                         variables);
}

static int exec(const char *path, bool searches_path, char *const *arguments, char *const *variables)
{
    return replace_program(
        &(struct start){.program = {.path = path, .searches_path = searches_path, .variables = variables},
                        .call = call_exec,
                        .arguments = arguments});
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

static int call_fexecve(const struct start *start, char *const *variables)
{
    return NEXT(fexecve)(start->fd, start->arguments, variables);
}

static int call_spawn(const struct start *start, char *const *variables)
{
    return (start->program.searches_path ? NEXT(posix_spawnp) : NEXT(posix_spawn))(
        start->pid, start->program.path, start->actions, start->attributes, start->arguments, variables);
}

static int spawn(struct start start)
{
    start.call = call_spawn;
    start.program.may_change_folder = start.actions;
    int failure = run(&start);
    if (!failure && !start.has_agent)
        next_program_started_without_agent(&start.program);
    return failure;
}

/* system and popen start their shell in a way that no hook sees, with `environ`. */
static bool show_agent_to_shell(void)
{
    bool takes_agent =
        next_program_takes_agent(&(struct next_program){.path = "/bin/sh", .variables = environment_current()});
    if (takes_agent)
        environment_begin_showing();
    return takes_agent;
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
    char path[sizeof "/proc/self/fd/" + DIGIT_LIMIT], digits[DIGIT_LIMIT] = {0}, *at = digits + DIGIT_LIMIT - 1;
    for (unsigned rest = (unsigned)fd; rest || !*at; rest /= 10)
        *--at = (char)('0' + rest % 10);
    stpcpy(stpcpy(path, "/proc/self/fd/"), at);
    return replace_program(&(struct start){.program = {.path = path, .name = arguments[0], .variables = variables},
                                           .call = call_fexecve,
                                           .arguments = arguments,
                                           .fd = fd});
}

#define SPAWN_HOOK(function, searches)                                                                                 \
    AGENT_HOOK int function(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,                   \
                            const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[])     \
    {                                                                                                                  \
        return spawn((struct start){.program = {.path = path, .searches_path = searches, .variables = variables},      \
                                    .arguments = arguments,                                                            \
                                    .pid = pid,                                                                        \
                                    .actions = actions,                                                                \
                                    .attributes = attributes});                                                        \
    }

SPAWN_HOOK(posix_spawn, false)
SPAWN_HOOK(posix_spawnp, true)

AGENT_HOOK int system(const char *command)
{
    bool is_shown = show_agent_to_shell();
    int status = NEXT(system)(command);
    if (is_shown)
        environment_end_showing();
    return status;
}

AGENT_HOOK FILE *popen(const char *command, const char *mode)
{
    bool is_shown = show_agent_to_shell();
    FILE *stream = NEXT(popen)(command, mode);
    if (is_shown)
        environment_end_showing();
    return stream;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
