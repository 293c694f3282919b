#include "collect/setup/machine_checks.h"

#include "base/file.h"
#include "collect/sample/dtrace/dtrace_program.h"
#include "collect/setup/installation.h"
#include "collect/setup/platform_checks.h"
#include "isa/isa.h"
#include "isa/llvm.h"

#include <unistd.h>

static void check_temporary_folder(struct check_list *checks)
{
    const char *folder = getenv("TMPDIR");
    if ((folder && access(folder, W_OK | X_OK) == 0) || access(folder = "/tmp", W_OK | X_OK) == 0)
        check_list_add_working(checks, "temporary-folder", folder);
    else
        check_list_add_lacking(checks, "temporary-folder", "agents need a folder to write to", "export TMPDIR=$HOME");
}

static void check_runtimes(struct check_list *checks)
{
    static const struct {
        const char *program;
        struct package package;
    } runtimes[] = {{.program = "java",
                     .package = {.debian = "default-jre-headless", .homebrew = "openjdk", .freebsd = "openjdk21"}},
                    {.program = "mono", .package = {.debian = "mono-runtime", .homebrew = "mono", .freebsd = "mono"}},
                    {.program = "node", .package = {.debian = "nodejs", .homebrew = "node", .freebsd = "node"}},
                    {.program = "dotnet",
                     .package = {.debian = NULL, .homebrew = "dotnet", .freebsd = "dotnet", .conda = "dotnet-sdk"}}};
    check_list_add_file(checks, "jvm-agent", "lib/hotasm", "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX);
    if (installation_is_from_jar())
        check_list_add_working(checks, "jmh-plug-in", "the jar that this hotasm was unpacked from");
    else
        check_list_add_file(checks, "jmh-plug-in", "share/hotasm", "hotasm-jmh.jar");
    check_list_add_file(checks, "mono-module", "lib/hotasm", "libmono-profiler-hotasm" HOTASM_LIBRARY_SUFFIX);
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        AUTO_FREE char *path = path_find_program(runtimes[i].program);
        if (path)
            check_list_add_working(checks, runtimes[i].program, path);
        else
            check_list_add_lacking(checks, runtimes[i].program,
                                   "not on PATH; it is needed only to run its own programs",
                                   platform_install_command(checks, runtimes[i].package));
    }
}

static void check_decoders(struct check_list *checks)
{
    const struct isa *host = isa_find(isa_host_name());
    if (!host)
        check_list_add_lacking(checks, "decoder",
                               arena_format(&checks->arena, "hotasm cannot decode %s", isa_host_name()), NULL);
    else if (host == isa_find("x86_64"))
        check_list_add_working(checks, "decoder", "x86_64, by Zydis");
    if (llvm_library())
        check_list_add_working(checks, "llvm",
                               arena_format(&checks->arena, "AArch64 and APX are decoded by %s", llvm_library()));
    else
        check_list_add_lacking(checks, "llvm", "AArch64 and APX instructions are shown as bare numbers", llvm_advice());
}

static void check_dtrace(struct check_list *checks)
{
    static const char name[] = "dtrace-sampler";
    AUTO_FREE char *path = NULL;
    AUTO_POINTER(error_free) struct error *absence = dtrace_program_find(&path);
    AUTO_FREE char *sudo = path_find_program("sudo");
    if (absence)
        check_list_add_lacking(checks, name, absence->message, "hotasm run --sampler auto ...");
    else if (geteuid() && !sudo)
        check_list_add_lacking(checks, name, arena_format(&checks->arena, "%s needs root, and there is no sudo", path),
                               "su root -c 'hotasm run --sampler dtrace ...'");
    else
        check_list_add_working(checks, name,
                               arena_format(&checks->arena, "%s%s", path, geteuid() ? ", under sudo" : ""));
}

void machine_checks_run(struct check_list *checks)
{
    platform_checks_run(checks);
    check_temporary_folder(checks);
    check_runtimes(checks);
    check_decoders(checks);
    check_dtrace(checks);
}
