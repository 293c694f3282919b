#include "analyze/code/library_role.h"

#include "base/text.h"

enum library_role library_role_of(const struct code *code)
{
    /* The first glob that matches decides. */
    static const struct {
        const char *glob;
        enum library_role role;
    } libraries[] = {
        {"libjvm.*", LIBRARY_RUNTIME},     {"libcoreclr.*", LIBRARY_RUNTIME}, {"libclrjit.*", LIBRARY_RUNTIME},
        {"mono-sgen", LIBRARY_RUNTIME},    {"libmonosgen*", LIBRARY_RUNTIME}, {"libhotasm-*", LIBRARY_RUNTIME},
        {"libc.*", LIBRARY_STANDARD},      {"libc-*", LIBRARY_STANDARD},      {"libm.*", LIBRARY_STANDARD},
        {"libpthread*", LIBRARY_STANDARD}, {"libstdc++*", LIBRARY_STANDARD},  {"libc++*", LIBRARY_STANDARD},
        {"libgcc*", LIBRARY_STANDARD},     {"ld-*", LIBRARY_STANDARD},        {"*vdso*", LIBRARY_STANDARD},
        {"libsystem_*", LIBRARY_STANDARD}, {"libjava.*", LIBRARY_STANDARD},   {"libjli.*", LIBRARY_STANDARD},
        {"libnio.*", LIBRARY_STANDARD},    {"libnode*", LIBRARY_STANDARD},    {"libmono*", LIBRARY_STANDARD},
        {"libcoreclr*", LIBRARY_STANDARD},
    };
    for (size_t i = 0; code->kind == KIND_NATIVE && i < COUNT_OF(libraries); i++)
        if (text_matches(libraries[i].glob, code->origin))
            return libraries[i].role;
    return LIBRARY_OF_PROGRAM;
}
