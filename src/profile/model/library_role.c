#include "profile/model/library_role.h"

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
        {.glob = "libclrgc*", .role = LIBRARY_RUNTIME},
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
        {.glob = "libnet.*", .role = LIBRARY_STANDARD},
        {.glob = "libnode*", .role = LIBRARY_STANDARD},
        {.glob = "libmono*", .role = LIBRARY_STANDARD},
        {.glob = "libcoreclrtraceptprovider.*", .role = LIBRARY_STANDARD},
    };
    for (size_t i = 0; code->kind == KIND_NATIVE && i < COUNT_OF(libraries); i++)
        if (text_matches(libraries[i].glob, code->origin))
            return libraries[i].role;
    return code->kind == KIND_NATIVE && code->path && text_ends_with(code->path, "/bin/node") ? LIBRARY_STANDARD
                                                                                              : LIBRARY_OF_PROGRAM;
}

static bool is_of_gos_library(const char *method)
{
    static const char packages[] = " archive bufio bytes cmp compress container context crypto database encoding "
                                   "errors fmt hash html image index io iter log maps math mime net os path reflect "
                                   "regexp slices sort strconv strings sync text time unicode unique ";
    AUTO_FREE char *package = string_format(" %.*s ", (int)strcspn(method, "./"), method);
    return strstr(packages, package);
}

bool method_is_programs_own(const struct code *code, const char *method, const char *file)
{
    static const char *const packages[] = {"java.*",
                                           "javax.*",
                                           "jdk.*",
                                           "sun.*",
                                           "System.*",
                                           "*] System.*",
                                           "std::*",
                                           "core::*",
                                           "alloc::*",
                                           "__gnu_cxx::*",
                                           "runtime.*",
                                           "syscall.*",
                                           "internal/*",
                                           "v8::*",
                                           "node::*",
                                           "Builtins_*",
                                           "Builtin:*",
                                           "JS:* node:*",
                                           "kotlin.*",
                                           "scala.*",
                                           "*_jmhTest::*",
                                           "org.openjdk.jmh.infra.*",
                                           "org.openjdk.jmh.runner.*"};
    if (code->flags & CODE_FROM_GO && is_of_gos_library(method))
        return false;
    /* An interpreted method that has no name may be the program's. */
    if (code->producer == PRODUCER_INTERPRETER && !(code->flags & CODE_BYTECODES))
        return true;
    bool is_method = code->kind == KIND_JIT || code->flags & (CODE_BYTECODES | CODE_NATIVE_WRAPPER);
    if (!is_method && (code->kind != KIND_NATIVE || library_role_of(code) != LIBRARY_OF_PROGRAM))
        return false;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (text_matches(packages[i], method))
            return false;
    return !(file && text_matches_any(TEXT_LIST("/usr/include/*", "*library/core/src/*.rs", "*library/alloc/src/*.rs",
                                                "*library/std/src/*.rs"),
                                      file));
}
