#include "analyze/jit/compiler_options.h"

#include "base/text.h"
#include "recording/tier_layout.h"

#include <strings.h>

#define SEPARATORS " \t\r,"

static const char *const holders[] = {"CompileCommand", "CompileCommandFile"};

uint64_t compiler_flag(const struct runtime *runtime, const char *name, uint64_t fallback)
{
    const struct runtime_fact_record *fact = runtime_fact(runtime, name);
    return fact ? fact->value : fallback;
}

static const char *text_of(const struct runtime *runtime, const char *name)
{
    const struct runtime_fact_record *fact = runtime_fact(runtime, name);
    return fact && fact->text ? fact->text : "";
}

enum jit_restraint compiler_restraint(const struct runtime *runtime)
{
    uint64_t last_tier = compiler_flag(runtime, "TieredCompilation", false)
                             ? compiler_flag(runtime, "TieredStopAtLevel", TIER_C2)
                             : TIER_C2;
    if (!compiler_flag(runtime, "UseCompiler", true) || !last_tier)
        return JIT_IS_OFF;
    if (runtime_fact(runtime, "compilers-stopped"))
        return JIT_HAS_STOPPED;
    return last_tier < TIER_C2 || text_equal(text_of(runtime, "CompilationMode"), "quick-only") ? JIT_LACKS_C2
                                                                                                : JIT_IS_FREE;
}

/* A pattern is "a/Class.method", "a.Class::method" or "a/Class method", and perhaps the start of a signature. */
static bool pattern_matches(char *pattern, const char *method, const char *signature)
{
    char *parameters = pattern + strcspn(pattern, "(");
    size_t length = strcspn(parameters, SEPARATORS);
    if (length && (!signature || strncmp(signature, parameters, length) != 0))
        return false;
    *parameters = 0;
    char *end = strstr(pattern, "::");
    end = end ? end : strchr(pattern, '.');
    end = end ? end : pattern + strcspn(pattern, SEPARATORS);
    char *name = end + strspn(end, ".:" SEPARATORS);
    name[strcspn(name, SEPARATORS)] = 0;
    *end = 0;
    for (char *slash = pattern; (slash = strchr(slash, '/'));)
        *slash = '.';
    const char *joint = strstr(method, "::");
    AUTO_FREE char *owner = string_format("%.*s", joint ? (int)(joint - method) : 0, method);
    return joint && *name && text_matches(name, joint + 2) && text_matches(pattern, owner);
}

enum command_match compiler_command(const struct runtime *runtime, const char *command, const char *method,
                                    const char *signature)
{
    enum command_match match = COMMAND_IS_ABSENT;
    size_t length = strlen(command);
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        for (const char *line = text_of(runtime, holders[i]); *(line += strspn(line, "\n \t"));
             line += strcspn(line, "\n")) {
            size_t gap = strncasecmp(line, command, length) == 0 ? strspn(line + length, SEPARATORS) : 0;
            if (!gap)
                continue;
            const char *rest = line + length + gap;
            AUTO_FREE char *pattern = string_format("%.*s", (int)strcspn(rest, "\n"), rest);
            if (text_ends_with(pattern, ",false"))
                continue;
            if (pattern_matches(pattern, method, signature))
                return COMMAND_MATCHES;
            match = COMMAND_IS_FOR_OTHERS;
        }
    return match;
}

bool compiler_excludes(const struct runtime *runtime, const char *method, const char *signature)
{
    return compiler_command(runtime, "exclude", method, signature) == COMMAND_MATCHES ||
           (signature && compiler_command(runtime, "compileonly", method, signature) == COMMAND_IS_FOR_OTHERS);
}

bool compiler_is_run_by_jmh(const struct runtime *runtime)
{
    return strstr(text_of(runtime, "CompileCommandFile"), "org/openjdk/jmh/");
}
