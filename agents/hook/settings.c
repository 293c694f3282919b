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

bool settings_read(char *const *environment, struct settings *settings)
{
    const char *value = settings_value(environment, HOOK_VARIABLE);
    size_t length = value ? strcspn(value, ":") : 0;
    if (!length || !value[length] || length >= sizeof settings->inbox)
        return false;
    memcpy(settings->inbox, value, length);
    settings->inbox[length] = 0;
    settings->jvm_agent = value + length + 1;
    return collector_is_at(settings->inbox);
}
