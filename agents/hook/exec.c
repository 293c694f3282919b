/*
 * Hides the hook from the program, and passes it on to each program that can load it. It keeps the hook from any other,
 * whose loader would print a complaint, and from all once the recording is over. That may happen in a child of vfork.
 */
#include "hook/program_file.h"
#include "hook/program_notes.h"
#include "hook/sandbox.h"
#include "hook/settings.h"
#include "preload/symbols.h"
#include "preload/system_call.h"

#include <alloca.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

/* Go starts programs by its own instructions, so the hook must stay in its environment to reach them. */
static bool is_go(void)
{
    size_t size;
    return program_notes_find("Go", &size) || symbols_find_any("_cgo_topofstack") || !symbols_program_has_libraries();
}

__attribute__((constructor)) static void hide_hook(void)
{
    symbols_find_all();
    symbols_call_in_forked_child(environment_reset_in_child);
    if (!is_go())
        environment_hide_agent(environ, HOOK_NAME_PREFIX);
}

/* faccessat goes by the real user, whose rights are all that the next program will have. */
static bool is_loadable(const char *hook)
{
    struct statfs system = {0};
    return KERNEL(faccessat, AT_FDCWD, hook, R_OK) == 0 &&
           (KERNEL(statfs, hook, &system) || !(system.f_flags & ST_NOEXEC));
}

static enum hook_fit judge(const struct next_program *program, struct settings *settings)
{
    if (next_program_only_lists_libraries(program) || !settings_read(program->variables, settings))
        return HOOK_DOES_NOT_FIT;
    if (!is_loadable(settings->hook)) {
        collector_leave_notice(settings->inbox, NOTICE_AGENTS_UNLOADABLE);
        return HOOK_DOES_NOT_FIT;
    }
    return program_file_fit(program, settings->inbox, settings->hook);
}

static const char *write_entry(char *entry, const char *hook, enum hook_fit fit)
{
    const char *name = preload_base_name(hook);
    size_t folder_length = (size_t)(name - hook);
    memcpy(entry, hook, folder_length);
    stpcpy(stpcpy(entry + folder_length, fit == HOOK_FITS_BY_PLATFORM ? HOOK_BY_PLATFORM : ""), name);
    return entry;
}

long agent_start_program(const struct next_program *program)
{
    size_t length;
    if (!program->path || (!environment_get(program->variables, HOOK_VARIABLE) &&
                           !environment_find_agent(program->variables, HOOK_NAME_PREFIX, &length)))
        return next_program_start(program, NULL);
    struct settings settings;
    int program_errno = errno;
    enum hook_fit fit = judge(program, &settings);
    errno = program_errno;
    /* The user's own libraries stay first, which a sanitizer insists on. */
    struct environment_change change = {.agent_name = HOOK_NAME_PREFIX, .avoids_system_calls = sandbox_forbids_hook()};
    if (fit == HOOK_DOES_NOT_FIT)
        change.dropped_variable = HOOK_VARIABLE;
    else
        change.library = write_entry(alloca(strlen(settings.hook) + sizeof HOOK_BY_PLATFORM), settings.hook, fit);
    return next_program_start(program, &change);
}

/* A static program may start one with AddressSanitizer, and pass the hook on unseen. The sanitizer calls this. */
AGENT_ENTRY const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return PRELOAD_ASAN_OPTION;
}
