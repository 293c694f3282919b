#include "formats/log_element.h"

#include "base/clock.h"
#include "formats/hotspot_line.h"

#include <ctype.h>

enum { STAMP_LIMIT = 1 << 30 };

bool log_element_is(const char *line, const char *tag)
{
    if (*line++ != '<')
        return false;
    while (*tag && *line == *tag)
        line++, tag++;
    return !*tag && (*line == ' ' || *line == '>' || *line == '/');
}

static const char *value_of(const char *line, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = line; (at = strchr(at, ' '));)
        if (*++at == *key && strncmp(at, key, length) == 0 && at[length] == '=' && at[length + 1] == '\'')
            return at + length + 2;
    return NULL;
}

char *log_element_text(const char *line, const char *key, struct arena *arena)
{
    const char *value = value_of(line, key);
    size_t length = value ? strcspn(value, "'") : 0;
    char *text = arena_zeroed(arena, length + 1, 1);
    if (length)
        hotspot_unescape(memcpy(text, value, length));
    return text;
}

uint64_t log_element_number(const char *line, const char *key, uint64_t fallback)
{
    const char *value = value_of(line, key);
    return value && isdigit((uint8_t)*value) ? strtoull(value, NULL, 10) : fallback;
}

/* A stamp has three decimals, after whichever mark the JVM's locale has. */
uint64_t log_element_time(const char *line)
{
    const char *value = value_of(line, "stamp");
    char *rest = NULL;
    uint64_t seconds = value ? strtoull(value, &rest, 10) : 0;
    if (!value || seconds > STAMP_LIMIT || (*rest != '.' && *rest != ','))
        return 0;
    return seconds * SECOND + strtoull(rest + 1, NULL, 10) % 1000 * MILLISECOND;
}

/* A slash before a digit starts the suffix of a hidden class. */
void log_element_mend_class(char *name)
{
    for (; *name && *name != ' '; name++)
        if (*name == '/' && !isdigit((uint8_t)name[1]))
            *name = '.';
}

struct logged_method log_element_method(const char *line, struct arena *arena)
{
    char *text = log_element_text(line, "method", arena), *name = strchr(text, ' '), *signature = strrchr(text, ' ');
    if (name == signature)
        return (struct logged_method){.name = "", .signature = ""};
    log_element_mend_class(text);
    *name++ = 0;
    *signature++ = 0;
    return (struct logged_method){.name = arena_format(arena, "%s::%s", text, name), .signature = signature};
}
