/*
 * Makes a Mono load hotasm's module, from inside its process. A script that finds MONO_ENV_OPTIONS or LD_LIBRARY_PATH
 * set may leave its own defaults out, so no other program gets the first, and none gets the second.
 */
#include "common/collector.h"
#include "hook/libraries.h"
#include "hook/settings.h"
#include "preload/environment.h"
#include "preload/symbols.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONS_VARIABLE "MONO_ENV_OPTIONS"
#define PROFILE_OPTION "--profile=hotasm:"

typedef void module_start(const char *description);

/* Mono looks for this in the libraries that it has, before it looks for a file. */
AGENT_ENTRY module_start mono_profiler_init_hotasm;

static void add_option(const char *inbox)
{
    const char *own = environment_get(environ, OPTIONS_VARIABLE);
    char *options = alloca(sizeof PROFILE_OPTION " " + strlen(inbox) + (own ? strlen(own) : 0));
    char *end = stpcpy(stpcpy(options, PROFILE_OPTION), inbox);
    if (own && strstr(own, options))
        return;
    if (own)
        stpcpy(stpcpy(end, " "), own);
    setenv(OPTIONS_VARIABLE, options, true);
}

__attribute__((constructor)) static void ask_for_module(void)
{
    struct settings settings;
    int program_errno = errno;
    if (symbols_find_any("mono_parse_env_options") && settings_read(environ, &settings) && *settings.mono_module)
        add_option(settings.inbox);
    errno = program_errno;
}

void mono_profiler_init_hotasm(const char *description)
{
    struct settings settings;
    bool has_path = settings_parse(environ, &settings) && *settings.mono_module;
    /* The user may have asked for the module, and put it on the search path. */
    if (!(has_path && libraries_load(settings.mono_module)) && !libraries_load("libmono-profiler-hotasm.so"))
        return;
    module_start *start = (module_start *)libraries_find("mono_profiler_init_hotasm");
    if (start)
        start(description);
}
