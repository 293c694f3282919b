#include "hook/settings.h"

#include "common/collector.h"
#include "hook/sandbox.h"
#include "preload/environment.h"

#include <string.h>

bool settings_parse(char *const *environment, struct settings *settings)
{
    const char *value = environment_get(environment, HOOK_VARIABLE);
    if (!value || strlen(value) >= sizeof settings->text)
        return false;
    stpcpy(settings->text, value);
    settings->inbox = settings->text;
    const char **later[] = {&settings->hook, &settings->jvm_agent, &settings->mono_module};
    char *at = settings->text;
    for (size_t i = 0; i < sizeof later / sizeof *later; i++) {
        at = strchr(at, ':');
        if (!at)
            return false;
        *at++ = 0;
        *later[i] = at;
    }
    return *settings->hook == '/';
}

bool settings_read(char *const *environment, struct settings *settings)
{
    return !sandbox_forbids_hook() && settings_parse(environment, settings) && collector_is_at(settings->inbox);
}
