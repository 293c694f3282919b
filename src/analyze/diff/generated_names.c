#include "analyze/diff/generated_names.h"

#include "base/text.h"

/* In a pattern, '#' is a decimal number and '@' a hexadecimal one. What it matches becomes `kept`. */
struct rule {
    const char *pattern, *kept;
};

static const struct rule run_rules[] = {
    {.pattern = "$$Lambda$#/0x@", .kept = "$$Lambda"},
    {.pattern = "$$Lambda$#/#", .kept = "$$Lambda"},
    {.pattern = "$$Lambda$#.0x@", .kept = "$$Lambda"},
    {.pattern = "$$Lambda$#", .kept = "$$Lambda"},
    {.pattern = "/0x@", .kept = ""},
    {.pattern = ".0x@;", .kept = ";"},
    {.pattern = "H/#::", .kept = "H::"},
    {.pattern = "$Proxy#", .kept = "$Proxy"},
    {.pattern = "jdk.proxy#.", .kept = "jdk.proxy."},
    {.pattern = "Accessor#::", .kept = "Accessor::"},
    {0},
};

static const struct rule build_rules[] = {
    {.pattern = "$#", .kept = "$*"},         {.pattern = ".constprop.#", .kept = ""},
    {.pattern = ".isra.#", .kept = ""},      {.pattern = ".part.#", .kept = ""},
    {.pattern = ".lto_priv.#", .kept = ""},  {.pattern = ".llvm.#", .kept = ""},
    {.pattern = "b__#_#", .kept = "b__*"},   {.pattern = "DisplayClass#_#", .kept = "DisplayClass*"},
    {.pattern = ".func#", .kept = ".func*"}, {0},
};

/* Returns how many bytes at the start of `text` match the pattern, or 0. */
static size_t match(const char *pattern, const char *text)
{
    const char *at = text;
    for (; *pattern; pattern++) {
        size_t length = *pattern == '#'   ? strspn(at, "0123456789")
                        : *pattern == '@' ? strspn(at, "0123456789abcdef")
                                          : *at == *pattern;
        if (!length)
            return 0;
        at += length;
    }
    return (size_t)(at - text);
}

static const char *rewrite(struct arena *arena, const char *name, const struct rule *rules)
{
    AUTO(buffer_free) struct buffer out = {0};
    while (name && *name) {
        const struct rule *rule = rules;
        size_t length = 0;
        while (rule->pattern && !(length = match(rule->pattern, name)))
            rule++;
        if (length)
            buffer_print(&out, rule->kept);
        else
            buffer_add(&out, name, 1);
        name += length ? length : 1;
    }
    return arena_intern(arena, buffer_text(&out));
}

const char *name_across_runs(struct arena *arena, const char *name)
{
    return rewrite(arena, name, run_rules);
}

const char *name_across_builds(struct arena *arena, const char *name)
{
    return rewrite(arena, name_across_runs(arena, name), build_rules);
}
