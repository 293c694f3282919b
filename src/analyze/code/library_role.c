#include "analyze/code/library_role.h"

#include "base/text.h"

enum library_role library_role_of(const struct code *code)
{
    /* The first glob that matches decides. */
    static const struct {
        const char *glob;
        enum library_role role;
    } libraries[] = {
        {.glob = "libjvm.*", .role = LIBRARY_RUNTIME},
        {.glob = "libcoreclr.*", .role = LIBRARY_RUNTIME},
        {.glob = "libclrjit.*", .role = LIBRARY_RUNTIME},
        {.glob = "mono-sgen", .role = LIBRARY_RUNTIME},
        {.glob = "libmonosgen*", .role = LIBRARY_RUNTIME},
        {.glob = "libhotasm-*", .role = LIBRARY_RUNTIME},
        {.glob = "libc.*", .role = LIBRARY_STANDARD},
        {.glob = "libc-*", .role = LIBRARY_STANDARD},
        {.glob = "libm.*", .role = LIBRARY_STANDARD},
        {.glob = "libpthread*", .role = LIBRARY_STANDARD},
        {.glob = "libstdc++*", .role = LIBRARY_STANDARD},
        {.glob = "libc++*", .role = LIBRARY_STANDARD},
        {.glob = "libgcc*", .role = LIBRARY_STANDARD},
        {.glob = "ld-*", .role = LIBRARY_STANDARD},
        {.glob = "*vdso*", .role = LIBRARY_STANDARD},
        {.glob = "libsystem_*", .role = LIBRARY_STANDARD},
        {.glob = "libjava.*", .role = LIBRARY_STANDARD},
        {.glob = "libjli.*", .role = LIBRARY_STANDARD},
        {.glob = "libnio.*", .role = LIBRARY_STANDARD},
        {.glob = "libnode*", .role = LIBRARY_STANDARD},
        {.glob = "libmono*", .role = LIBRARY_STANDARD},
        {.glob = "libcoreclrtraceptprovider.*", .role = LIBRARY_STANDARD},
    };
    for (size_t i = 0; code->kind == KIND_NATIVE && i < COUNT_OF(libraries); i++)
        if (text_matches(libraries[i].glob, code->origin))
            return libraries[i].role;
    return LIBRARY_OF_PROGRAM;
}
