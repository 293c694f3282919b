/*
 * Takes the hook out of the environment of a program that could not load it, since its loader would print a complaint,
 * and out of that of every program once the recording is over. All of it may be called in a child of vfork.
 */
#include "hook/program_file.h"
#include "hook/settings.h"
#include "hook/symbols.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#define PRELOAD "LD_PRELOAD"

enum exec_kind { EXEC_PATH, EXEC_SEARCH, SPAWN_PATH, SPAWN_SEARCH };

struct exec_call {
    enum exec_kind kind;
    const char *file;
    char *const *arguments;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static void *_Atomic next_execve, *_Atomic next_execvpe, *_Atomic next_spawn, *_Atomic next_spawnp;

/* The search takes a lock of the loader's, which the child of a fork may never get. */
__attribute__((constructor)) static void find_functions(void)
{
    (void)NEXT(execve, next_execve);
    (void)NEXT(execvpe, next_execvpe);
    (void)NEXT(posix_spawn, next_spawn);
    (void)NEXT(posix_spawnp, next_spawnp);
}

/* Finds the hook in a list of libraries to preload. Returns its path, which is *length bytes long, or NULL. */
static const char *find_hook(const char *list, size_t *length)
{
    const char *name = list ? strstr(list, "/" HOOK_NAME_PREFIX) : NULL, *start = name;
    if (!name)
        return NULL;
    while (start > list && start[-1] != ':' && start[-1] != ' ')
        start--;
    *length = strcspn(start, ": ");
    return start;
}

/* `access` goes by the real user, whose rights are all that the next program will have. */
static bool is_loadable(const char *hook, size_t length)
{
    char *path = alloca(length + 1);
    memcpy(path, hook, length);
    path[length] = 0;
    int fd = access(path, R_OK) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct statvfs system;
    bool may_execute = fstatvfs(fd, &system) || !(system.f_flag & ST_NOEXEC);
    close(fd);
    return may_execute;
}

static bool may_stay(const struct exec_call *call, char *const *environment, const char *hook, size_t length)
{
    struct settings settings;
    /* ldd would list the hook. */
    if (settings_value(environment, "LD_TRACE_LOADED_OBJECTS") || strstr(hook + length, "asan") ||
        !settings_read(environment, &settings))
        return false;
    if (!is_loadable(hook, length)) {
        collector_leave_notice(settings.inbox, NOTICE_AGENTS_UNLOADABLE);
        return false;
    }
    return call->kind == EXEC_SEARCH || call->kind == SPAWN_SEARCH
               ? program_file_suits_command(call->file, settings.inbox)
               : hotasm_hook_suits(call->file, settings.inbox);
}

/* Writes the list without the hook and one separator. `out` has room for the whole list. */
static void write_without(char *out, const char *list, const char *hook, size_t length)
{
    size_t before = (size_t)(hook - list);
    const char *after = hook + length + (!before && hook[length]);
    before -= before > 0;
    memcpy(out, list, before);
    memcpy(out + before, after, strlen(after) + 1);
}

static int pass_on(const struct exec_call *call, char *const *environment)
{
    if (call->kind == EXEC_PATH)
        return NEXT(execve, next_execve)(call->file, call->arguments, environment);
    if (call->kind == EXEC_SEARCH)
        return NEXT(execvpe, next_execvpe)(call->file, call->arguments, environment);
    return (call->kind == SPAWN_PATH ? NEXT(posix_spawn, next_spawn) : NEXT(posix_spawnp, next_spawnp))(
        call->pid, call->file, call->actions, call->attributes, call->arguments, environment);
}

static int start_program(const struct exec_call *call, char *const *environment)
{
    size_t length, count = 0, kept = 0;
    const char *list = settings_value(environment, PRELOAD), *hook = find_hook(list, &length);
    int program_errno = errno;
    bool is_unchanged = !hook || !call->file || may_stay(call, environment, hook, length);
    errno = program_errno;
    if (is_unchanged)
        return pass_on(call, environment);
    char *preload = alloca(sizeof PRELOAD "=" + strlen(list));
    memcpy(preload, PRELOAD "=", sizeof PRELOAD "=");
    write_without(preload + strlen(PRELOAD "="), list, hook, length);
    while (environment[count])
        count++;
    char **changed = (char **)alloca((count + 1) * sizeof *changed);
    for (size_t i = 0; i < count; i++) {
        char *const only[] = {environment[i], NULL};
        bool is_preload = settings_value(only, PRELOAD) == list;
        if (is_preload ? preload[strlen(PRELOAD "=")] != 0 : !settings_value(only, HOOK_VARIABLE))
            changed[kept++] = is_preload ? preload : environment[i];
    }
    changed[kept] = NULL;
    return pass_on(call, changed);
}

/* The arguments end in NULL, which the environment follows if `has_environment` is set. */
static int exec_listed(enum exec_kind kind, const char *file, const char *first, va_list rest, bool has_environment)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    const char **arguments = (const char **)alloca((count + 1) * sizeof *arguments);
    for (size_t i = 0; i <= count; i++)
        arguments[i] = i ? va_arg(rest, const char *) : first;
    return start_program(&(struct exec_call){.kind = kind, .file = file, .arguments = (char *const *)arguments},
                         has_environment ? va_arg(rest, char *const *) : environ);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

AGENT_ENTRY int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start_program(&(struct exec_call){.kind = EXEC_PATH, .file = path, .arguments = arguments}, environment);
}

AGENT_ENTRY int execv(const char *path, char *const arguments[])
{
    return start_program(&(struct exec_call){.kind = EXEC_PATH, .file = path, .arguments = arguments}, environ);
}

AGENT_ENTRY int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return start_program(&(struct exec_call){.kind = EXEC_SEARCH, .file = name, .arguments = arguments}, environment);
}

AGENT_ENTRY int execvp(const char *name, char *const arguments[])
{
    return start_program(&(struct exec_call){.kind = EXEC_SEARCH, .file = name, .arguments = arguments}, environ);
}

#define DEFINE_LISTED_EXEC(name, kind, has_environment)                                                                \
    AGENT_ENTRY int name(const char *file, const char *first, ...)                                                     \
    {                                                                                                                  \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = exec_listed(kind, file, first, rest, has_environment);                                            \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

DEFINE_LISTED_EXEC(execl, EXEC_PATH, false)
DEFINE_LISTED_EXEC(execle, EXEC_PATH, true)
DEFINE_LISTED_EXEC(execlp, EXEC_SEARCH, false)

#define DEFINE_SPAWN(name, spawn_kind)                                                                                 \
    AGENT_ENTRY int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,                      \
                         const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[])      \
    {                                                                                                                  \
        return start_program(&(struct exec_call){.kind = spawn_kind,                                                   \
                                                 .file = file,                                                         \
                                                 .arguments = arguments,                                               \
                                                 .pid = pid,                                                           \
                                                 .actions = actions,                                                   \
                                                 .attributes = attributes},                                            \
                             environment);                                                                             \
    }

DEFINE_SPAWN(posix_spawn, SPAWN_PATH)
DEFINE_SPAWN(posix_spawnp, SPAWN_SEARCH)

/* system and popen start a shell in a way that we do not see, so the environment is mended as the root changes. */
AGENT_ENTRY int chroot(const char *path)
{
    static void *_Atomic next;
    int result = NEXT(chroot, next)(path), program_errno = errno;
    size_t length;
    const char *list = settings_value(environ, PRELOAD), *hook = find_hook(list, &length);
    if (result == 0 && hook && !is_loadable(hook, length)) {
        char *others = alloca(strlen(list) + 1);
        write_without(others, list, hook, length);
        if (*others)
            setenv(PRELOAD, others, true);
        else
            unsetenv(PRELOAD);
        unsetenv(HOOK_VARIABLE);
    }
    errno = program_errno;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A static program may start one with AddressSanitizer, and pass the hook on unseen. The sanitizer calls this. */
AGENT_ENTRY const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}
