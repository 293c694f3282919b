#include "collect/setup/checkup.h"

#include "base/file.h"
#include "collect/os/host.h"
#include "isa/isa.h"
#include "isa/llvm.h"

#include <unistd.h>

void checkup_found(struct checkup *checkup, const char *name, const char *detail)
{
    vector_push(checkup->findings, {name, arena_intern(checkup->arena, detail), true});
}

void checkup_lacking(struct checkup *checkup, const char *name, const char *detail, const char *fix)
{
    vector_push(checkup->findings, {name, arena_intern(checkup->arena, detail), false, fix});
}

void checkup_file(struct checkup *checkup, const char *name, const char *folder, const char *file, const char *fix)
{
    AUTO_FREE char *path = host_installed_path(folder, file);
    if (access(path, R_OK) == 0)
        checkup_found(checkup, name, path);
    else
        checkup_lacking(checkup, name, arena_format(checkup->arena, "%s is missing", path), fix);
}

static void check_temporary_folder(struct checkup *checkup)
{
    const char *folder = getenv("TMPDIR");
    if ((folder && access(folder, W_OK | X_OK) == 0) || access(folder = "/tmp", W_OK | X_OK) == 0)
        checkup_found(checkup, "temporary-folder", folder);
    else
        checkup_lacking(checkup, "temporary-folder", "agents need a folder to write to", "export TMPDIR=$HOME");
}

static void check_runtimes(struct checkup *checkup)
{
    static const struct {
        const char *program;
        struct package package;
    } runtimes[] = {{"java", {"default-jre-headless", "openjdk", "openjdk21"}},
                    {"mono", {"mono-runtime", "mono", "mono"}},
                    {"node", {"nodejs", "node", "node"}},
                    {"dotnet", {NULL, "dotnet", "dotnet", "dotnet-sdk"}}};
    checkup_file(checkup, "jvm-agent", "lib/hotasm", "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX, "./dev build");
    checkup_file(checkup, "jmh-plug-in", "share/hotasm", "hotasm-jmh.jar", "./dev build");
    checkup_file(checkup, "mono-module", "lib/hotasm", "libmono-profiler-hotasm" HOTASM_LIBRARY_SUFFIX, "./dev build");
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        AUTO_FREE char *path = path_find_program(runtimes[i].program);
        if (path)
            checkup_found(checkup, runtimes[i].program, path);
        else
            checkup_lacking(checkup, runtimes[i].program, "not on PATH; it is needed only to run its own programs",
                            checkup_how_to_install(checkup, runtimes[i].package));
    }
}

static void check_decoders(struct checkup *checkup)
{
    const struct isa *host = isa_find(isa_host_name());
    if (!host)
        checkup_lacking(checkup, "decoder", arena_format(checkup->arena, "hotasm cannot decode %s", isa_host_name()),
                        NULL);
    else if (host == isa_find("x86_64"))
        checkup_found(checkup, "decoder", "x86_64, by Zydis");
    if (llvm_library())
        checkup_found(checkup, "llvm",
                      arena_format(checkup->arena, "AArch64 and APX are decoded by %s", llvm_library()));
    else
        checkup_lacking(checkup, "llvm", "AArch64 and APX instructions are shown as bare numbers", llvm_advice());
}

void checkup_run(struct arena *arena, finding_list *findings)
{
    static void (*const checks[])(struct checkup *) = {checkup_system, check_temporary_folder, check_runtimes,
                                                       check_decoders};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](&(struct checkup){arena, findings});
}
