#include "profile/model/generated_names.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>

/*
 * In a pattern, '#' is a decimal number, '@' a hexadecimal one, '^' a run of capitals, '~' any of the signs that tools
 * put before a hidden class's suffix, and '%' the rest of a class's name.
 */
struct run_rule {
    const char *lead, *made_up;
    const char *followers; /* Unless this is NULL, the name ends there or goes on with one of these. */
    bool starts_word;
    enum generated_class kind;
};

static const struct run_rule run_rules[] = {
    {.lead = "$$Lambda", .made_up = "$#~0x@", .kind = CLASS_FORWARDS},
    {.lead = "$$Lambda", .made_up = "$#~#", .kind = CLASS_FORWARDS},
    {.lead = "$$Lambda", .made_up = "$#", .kind = CLASS_FORWARDS},
    {.lead = "$$Lambda", .made_up = "~0x@", .kind = CLASS_FORWARDS},
    {.lead = "GeneratedMethodAccessor", .made_up = "#", .starts_word = true, .kind = CLASS_FORWARDS},
    {.lead = "GeneratedConstructorAccessor", .made_up = "#", .starts_word = true, .kind = CLASS_FORWARDS},
    {.lead = "GeneratedSerializationConstructorAccessor", .made_up = "#", .starts_word = true, .kind = CLASS_PLUMBING},
    {.lead = "LambdaForm$^", .made_up = "~0x@", .kind = CLASS_PLUMBING},
    {.lead = "LambdaForm$^", .made_up = "~#", .kind = CLASS_PLUMBING},
    {.lead = "InjectedInvoker", .made_up = "/#", .followers = ":;.", .kind = CLASS_PLUMBING},
    {.lead = "$Proxy", .made_up = "#", .starts_word = true, .kind = CLASS_PLUMBING},
    {.lead = "jdk~proxy", .made_up = "#", .followers = "./", .kind = CLASS_PLUMBING},
    {.lead = "jdk~MHProxy", .made_up = "#", .followers = "./", .kind = CLASS_PLUMBING},
    {.lead = "", .made_up = "/0x@", .followers = ":;.", .kind = CLASS_HIDDEN},
    {.lead = "", .made_up = ".0x@", .followers = ":;.", .kind = CLASS_HIDDEN},
};

static const struct {
    const char *pattern, *kept;
} build_rules[] = {
    {.pattern = "$$Lambda/%", .kept = "$$Lambda"},
    {.pattern = "$#", .kept = "$*"},
    {.pattern = ".constprop.#", .kept = ""},
    {.pattern = ".isra.#", .kept = ""},
    {.pattern = ".part.#", .kept = ""},
    {.pattern = ".lto_priv.#", .kept = ""},
    {.pattern = ".llvm.#", .kept = ""},
    {.pattern = "b__#_#", .kept = "b__*"},
    {.pattern = "DisplayClass#_#", .kept = "DisplayClass*"},
    {.pattern = ".func#", .kept = ".func*"},
};

static size_t match_sign(char sign, const char *text)
{
    switch (sign) {
    case '#':
        return strspn(text, "0123456789");
    case '@':
        return strspn(text, "0123456789abcdef");
    case '^':
        return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    case '~':
        return *text == '/' || *text == '.' || *text == '+';
    case '%':
        return strcspn(text, ":.;");
    default:
        return *text == sign;
    }
}

/* Returns the end of what matches the pattern at the start of `text`, or NULL. */
static const char *match(const char *pattern, const char *text)
{
    for (; *pattern; pattern++) {
        size_t length = match_sign(*pattern, text);
        if (!length)
            return NULL;
        text += length;
    }
    return text;
}

bool made_up_part_find(const char *name, size_t from, struct made_up_part *part)
{
    for (const char *at = name + from; *at; at++) {
        /* Every rule starts with one of these, and most letters need not be tried. */
        if (!strchr("$GLIj/.", *at))
            continue;
        bool is_in_word = at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == '$');
        for (const struct run_rule *rule = run_rules; rule < run_rules + COUNT_OF(run_rules); rule++) {
            const char *start = rule->starts_word && is_in_word ? NULL : match(rule->lead, at);
            const char *end = start ? match(rule->made_up, start) : NULL;
            if (end && (!rule->followers || strchr(rule->followers, *end))) {
                *part = (struct made_up_part){
                    .start = (size_t)(start - name), .end = (size_t)(end - name), .kind = rule->kind};
                return true;
            }
        }
    }
    return false;
}

const char *name_across_runs(struct arena *arena, const char *name)
{
    if (!name)
        return NULL;
    AUTO(buffer_free) struct buffer out = {0};
    size_t done = 0;
    for (struct made_up_part part; made_up_part_find(name, done, &part); done = part.end)
        buffer_add(&out, name + done, part.start - done);
    buffer_print(&out, name + done);
    return arena_intern(arena, buffer_text(&out));
}

const char *name_across_builds(struct arena *arena, const char *name)
{
    AUTO(buffer_free) struct buffer out = {0};
    for (name = name_across_runs(arena, name); name && *name;) {
        const char *end = NULL;
        for (size_t i = 0; !end && i < COUNT_OF(build_rules); i++)
            if ((end = match(build_rules[i].pattern, name)))
                buffer_print(&out, build_rules[i].kept);
        if (!end)
            buffer_add(&out, name, 1);
        name = end ? end : name + 1;
    }
    return arena_intern(arena, buffer_text(&out));
}

bool is_forwarded_call(const char *caller, const char *callee)
{
    static const char *const other_callers[] = {"*::<init>", "*::<clinit>", "*::get$Lambda", "*::writeReplace", NULL};
    /* Around its one call, such a class boxes and unboxes, and may report an error. */
    static const char *const chores[] = {"java.lang.*::valueOf",
                                         "java.lang.*::*Value",
                                         "java.lang.Boolean::<init>",
                                         "java.lang.Byte::<init>",
                                         "java.lang.Character::<init>",
                                         "java.lang.Short::<init>",
                                         "java.lang.Integer::<init>",
                                         "java.lang.Long::<init>",
                                         "java.lang.Float::<init>",
                                         "java.lang.Double::<init>",
                                         "java.lang.*Exception::<init>",
                                         "java.lang.Object::toString",
                                         NULL};
    return strstr(callee, "::") && !text_matches_any(other_callers, caller) && !text_matches_any(chores, callee);
}
