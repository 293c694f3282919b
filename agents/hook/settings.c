#include "hook/settings.h"

#include "common/collector.h"
#include "formats/hook_layout.h"

#include <string.h>

const char *settings_value(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

bool settings_parse(char *const *environment, struct settings *settings)
{
    const char *value = settings_value(environment, HOOK_VARIABLE);
    if (!value || strlen(value) >= sizeof settings->text)
        return false;
    memcpy(settings->text, value, strlen(value) + 1);
    char *first_end = strchr(settings->text, ':'), *second_end = first_end ? strchr(first_end + 1, ':') : NULL;
    if (!second_end)
        return false;
    *first_end = *second_end = 0;
    settings->inbox = settings->text;
    settings->hook = first_end + 1;
    settings->jvm_agent = second_end + 1;
    return *settings->hook == '/';
}

bool settings_read(char *const *environment, struct settings *settings)
{
    return settings_parse(environment, settings) && collector_is_at(settings->inbox);
}
