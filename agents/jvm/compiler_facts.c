#include "jvm/compiler_facts.h"

#include "common/spool_writer.h"
#include "jvm/facts.h"
#include "jvm/vm_structs.h"

#include <stdlib.h>

enum { COMMANDS_SIZE_LIMIT = 60 << 10 };

static bool had_compilers;

static const char *text_flag(const char *name)
{
    const char *const *flag = (const char *const *)vm_flag(name);
    return flag && *flag && **flag ? *flag : NULL;
}

/* The fact's value is 1 if its text is the whole file. */
static void send_command_file(const char *path)
{
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    char *text = fd < 0 ? NULL : calloc(1, COMMANDS_SIZE_LIMIT + 1);
    ssize_t size = text ? pread(fd, text, COMMANDS_SIZE_LIMIT, 0) : -1;
    bool is_whole = size >= 0 && size < COMMANDS_SIZE_LIMIT;
    facts_send_one("CompileCommandFile", is_whole, is_whole ? text : NULL);
    free(text);
    if (fd >= 0)
        close(fd);
}

void compiler_facts_send(void)
{
    static const char *const switches[] = {"UseCompiler",           "Inline",
                                           "TieredCompilation",     "DontCompileHugeMethods",
                                           "UseOnStackReplacement", "OmitStackTraceInFastThrow"};
    static const char *const limits[] = {"MaxInlineSize",     "FreqInlineSize",          "InlineSmallCode",
                                         "MaxInlineLevel",    "MaxRecursiveInlineLevel", "C1MaxInlineSize",
                                         "TieredStopAtLevel", "ReservedCodeCacheSize"};
    static const char *const texts[] = {"CompileCommand", "CompileOnly", "CompilerDirectivesFile", "CompilationMode"};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        const bool *flag = vm_flag(switches[i]);
        if (flag)
            facts_send_one(switches[i], *flag, NULL);
    }
    /* Their widths vary by JDK, and each value fits in the low half. */
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const uint32_t *flag = vm_flag(limits[i]);
        if (flag)
            facts_send_one(limits[i], *flag, NULL);
    }
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (text_flag(texts[i]))
            facts_send_one(texts[i], 0, text_flag(texts[i]));
    const char *file = text_flag("CompileCommandFile");
    if (file)
        send_command_file(file);
    const bool *compiles = vm_flag("UseCompiler");
    had_compilers = compiles && *compiles;
}

void compiler_facts_send_final(void)
{
    const bool *compiles = had_compilers ? vm_flag("UseCompiler") : NULL;
    if (compiles && !*compiles)
        facts_send_one("compilers-stopped", 1, NULL);
}
