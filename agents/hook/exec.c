/*
 * Passes the hook on to each program that can load it, also where a script has set LD_PRELOAD to something else. It
 * keeps the hook from any other program, whose loader would print a complaint, and from all once the recording is over.
 * All of it may be called in a child of vfork.
 */
#include "hook/program_file.h"
#include "hook/settings.h"
#include "hook/symbols.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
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
static void *_Atomic next_system, *_Atomic next_popen, *_Atomic next_chroot;

/* The search takes a lock of the loader's, which the child of a fork may never get. */
__attribute__((constructor)) static void find_functions(void)
{
    (void)NEXT(execve, next_execve);
    (void)NEXT(execvpe, next_execvpe);
    (void)NEXT(posix_spawn, next_spawn);
    (void)NEXT(posix_spawnp, next_spawnp);
    (void)NEXT(system, next_system);
    (void)NEXT(popen, next_popen);
    (void)NEXT(chroot, next_chroot);
}

/* Finds the hook in a list of libraries to preload. Returns its path, which is *length bytes long, or NULL. */
static const char *find_hook(const char *list, size_t *length)
{
    const char *start = list ? strstr(list, "/" HOOK_NAME_PREFIX) : NULL;
    if (!start)
        return NULL;
    while (start > list && start[-1] != ':' && start[-1] != ' ')
        start--;
    *length = strcspn(start, ": ");
    return start;
}

/* `access` goes by the real user, whose rights are all that the next program will have. */
static bool is_loadable(const char *hook)
{
    int fd = access(hook, R_OK) ? -1 : open(hook, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct statvfs system;
    bool may_execute = fstatvfs(fd, &system) || !(system.f_flag & ST_NOEXEC);
    close(fd);
    return may_execute;
}

static enum hook_fit judge(const struct exec_call *call, char *const *environment, struct settings *settings)
{
    /* ldd would list the hook. */
    if (settings_value(environment, "LD_TRACE_LOADED_OBJECTS") || !settings_read(environment, settings))
        return HOOK_DOES_NOT_FIT;
    if (!is_loadable(settings->hook)) {
        collector_leave_notice(settings->inbox, NOTICE_AGENTS_UNLOADABLE);
        return HOOK_DOES_NOT_FIT;
    }
    bool searches = call->kind == EXEC_SEARCH || call->kind == SPAWN_SEARCH;
    return (searches ? program_file_fit_command : hotasm_hook_fit)(call->file, settings->inbox, settings->hook);
}

static char *append(char *end, const char *text, size_t length)
{
    memcpy(end, text, length);
    end[length] = 0;
    return end + length;
}

/* Writes the list without the hook and one separator, and returns the end of that. */
static char *write_others(char *out, const char *list)
{
    size_t length;
    const char *hook = find_hook(list, &length);
    if (!hook)
        return append(out, list, strlen(list));
    size_t before = (size_t)(hook - list);
    const char *after = hook + length + (!before && hook[length]);
    return append(append(out, list, before - (before > 0)), after, strlen(after));
}

/* The user's own libraries stay first, which a sanitizer insists on. */
static void write_list(char *out, const char *list, enum hook_fit fit, const char *hook)
{
    char *end = write_others(out, list);
    if (fit == HOOK_DOES_NOT_FIT)
        return;
    const char *name = strrchr(hook, '/') + 1;
    end = append(append(end, ":", end > out), hook, (size_t)(name - hook));
    end = append(end, HOOK_BY_PLATFORM, fit == HOOK_FITS_BY_PLATFORM ? strlen(HOOK_BY_PLATFORM) : 0);
    append(end, name, strlen(name));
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
    const char *list = settings_value(environment, PRELOAD), *text = settings_value(environment, HOOK_VARIABLE);
    if (!call->file || (!text && !find_hook(list, &length)))
        return pass_on(call, environment);
    struct settings settings = {0};
    int program_errno = errno;
    enum hook_fit fit = judge(call, environment, &settings);
    errno = program_errno;
    list = list ? list : "";
    char *preload = alloca(sizeof PRELOAD "=:" HOOK_BY_PLATFORM + strlen(list) + (text ? strlen(text) : 0));
    char *new_list = append(preload, PRELOAD "=", strlen(PRELOAD "="));
    write_list(new_list, list, fit, settings.hook);
    if (fit != HOOK_DOES_NOT_FIT && strcmp(new_list, list) == 0)
        return pass_on(call, environment);
    while (environment[count])
        count++;
    char **changed = (char **)alloca((count + 2) * sizeof *changed);
    for (size_t i = 0; i < count; i++) {
        char *const only[] = {environment[i], NULL};
        if (!settings_value(only, PRELOAD) && (fit != HOOK_DOES_NOT_FIT || !settings_value(only, HOOK_VARIABLE)))
            changed[kept++] = environment[i];
    }
    if (*new_list)
        changed[kept++] = preload;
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

/* Mends our own environment, for the ways to start a program that we do not see, such as that of `system`. */
static void forget_unloadable_hook(void)
{
    int program_errno = errno;
    errno = 0;
    size_t length;
    struct settings settings = {0};
    const char *list = settings_value(environ, PRELOAD);
    if (find_hook(list, &length) && settings_parse(environ, &settings) && !is_loadable(settings.hook) &&
        errno != EMFILE && errno != ENFILE) {
        char *others = alloca(strlen(list) + 1);
        write_others(others, list);
        if (*others)
            setenv(PRELOAD, others, true);
        else
            unsetenv(PRELOAD);
        unsetenv(HOOK_VARIABLE);
    }
    errno = program_errno;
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

AGENT_ENTRY int system(const char *command)
{
    forget_unloadable_hook();
    return NEXT(system, next_system)(command);
}

AGENT_ENTRY FILE *popen(const char *command, const char *mode)
{
    forget_unloadable_hook();
    return NEXT(popen, next_popen)(command, mode);
}

AGENT_ENTRY int chroot(const char *path)
{
    int result = NEXT(chroot, next_chroot)(path);
    forget_unloadable_hook();
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A static program may start one with AddressSanitizer, and pass the hook on unseen. The sanitizer calls this. */
AGENT_ENTRY const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}
