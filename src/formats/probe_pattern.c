#include "formats/probe_pattern.h"

#include "base/text.h"

static const char *const type_names[] = {
    [TYPE_INTEGER] = "int", [TYPE_UNSIGNED] = "uint",       [TYPE_ADDRESS] = "ptr",
    [TYPE_STRING] = "str",  [TYPE_COUNTED_STRING] = "strn",
};

const char *probe_type_name(enum probe_type type)
{
    return type_names[type];
}

const char *probe_name(const char *provider, const char *name, struct arena *arena)
{
    AUTO_FREE char *joined = string_format("%s:%s", provider, name);
    char *out = joined;
    for (const char *in = joined; *in; in++) {
        bool is_dash = in[0] == '_' && in[1] == '_';
        in += is_dash;
        *out++ = (char)(is_dash ? '-' : *in);
    }
    *out = 0;
    return arena_intern(arena, joined);
}

/* Takes a word and the spaces around it. */
static const char *take_word(const char **at, struct arena *arena)
{
    *at += strspn(*at, " ");
    AUTO_FREE char *word = string_format("%.*s", (int)strcspn(*at, " ,"), *at);
    *at += strlen(word);
    *at += strspn(*at, " ");
    return arena_intern(arena, word);
}

struct error *probe_types_parse(const char *text, struct arena *arena, struct probe_types *types)
{
    *types = (struct probe_types){0};
    for (bool more = text[strspn(text, " ")]; more; text += more) {
        const char *word = take_word(&text, arena), *name = take_word(&text, arena);
        size_t type = 0;
        while (type < COUNT_OF(type_names) && !text_equal(word, type_names[type]))
            type++;
        if (type == COUNT_OF(type_names))
            return error_new("\"%s\" is not a type; use int, uint, ptr, str, or strn for a pointer and a length",
                             word ? word : "");
        more = *text == ',';
        if (!more && *text)
            return error_new("put a comma between the types");
        if (types->count == PROBE_ARGUMENT_LIMIT)
            return error_new("a probe has at most %d arguments", PROBE_ARGUMENT_LIMIT);
        types->names[types->count] = name;
        types->items[types->count++] = (enum probe_type)type;
    }
    return NULL;
}

struct error *probe_pattern_parse(const char *text, struct arena *arena, struct probe_pattern *pattern)
{
    size_t length = strcspn(text, "(");
    AUTO_FREE char *provider = string_format("%.*s", (int)length, text);
    char *colon = strchr(provider, ':');
    /* DTrace's own form, "mono:::gc-begin", leaves the module and the function empty. */
    const char *name = !colon ? "" : colon + (text_starts_with(colon, ":::") ? 3 : 1);
    if (!*name || colon == provider || strchr(name, ':'))
        return error_new("\"%s\" is not PROVIDER:NAME; write it as in mono:gc-begin or 'mono:*'", text);
    *colon = 0;
    *pattern = (struct probe_pattern){.glob = probe_name(provider, name, arena)};
    pattern->provider = arena_format(arena, "%.*s", (int)strcspn(pattern->glob, ":"), pattern->glob);
    if (!text[length])
        return NULL;
    if (!text_ends_with(text, ")"))
        return error_new("\"%s\" must end with \")\", as in 'app:request(int,str)'", text);
    AUTO_FREE char *types = string_format("%.*s", (int)(strlen(text) - length - 2), text + length + 1);
    return error_context(probe_types_parse(types, arena, &pattern->types), "in \"%s\"", text);
}
