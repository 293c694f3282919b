#include "collect/runtimes/hook.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/elf/elf_file.h"
#include "collect/program/agent_files.h"
#include "collect/program/command_kind.h"
#include "collect/program/notices.h"
#include "collect/runtimes/runtime_mono.h"
#include "formats/hook_layout.h"

#include <dlfcn.h>

bool hook_exists(void)
{
    return true;
}

static bool matches_any(const char *const *globs, const char *name)
{
    for (; name && *globs; globs++)
        if (text_matches(*globs, name))
            return true;
    return false;
}

static bool imports_a_starter(Elf *elf, Elf_Data *symbols, size_t names)
{
    /* The last is a sign of Go, which starts programs by its own instructions. */
    static const char *const starters[] = {"exec*",   "posix_spawn*", "fexecve", "system", "popen", "wordexp",
                                           "dl*open", "dl*sym",       "syscall", "_cgo_*", NULL};
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (matches_any(starters, elf_strptr(elf, names, symbol.st_name)))
            return true;
    return false;
}

static bool needs_only_basic_libraries(Elf *elf, Elf_Data *entries, size_t names)
{
    static const char *const basic[] = {"libc.so*",      "libm.so*",     "libpthread.so*", "librt.so*",
                                        "libstdc++.so*", "libgcc_s.so*", "ld-linux*",      NULL};
    GElf_Dyn entry;
    size_t needed = 0;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        if (entry.d_tag == DT_NEEDED && !matches_any(basic, elf_strptr(elf, names, entry.d_un.d_val)))
            return false;
        needed += entry.d_tag == DT_NEEDED;
    }
    return needed;
}

/* Tells whether a program can neither start another nor load a library, as is true of many benchmarks. */
static bool is_self_contained(const char *path)
{
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(path));
    GElf_Shdr symbols_header, entries_header;
    Elf_Scn *symbols = file ? elf_file_section(file, ".dynsym", &symbols_header) : NULL;
    Elf_Scn *entries = symbols ? elf_file_section(file, ".dynamic", &entries_header) : NULL;
    return entries && needs_only_basic_libraries(file->elf, elf_getdata(entries, NULL), entries_header.sh_link) &&
           !imports_a_starter(file->elf, elf_getdata(symbols, NULL), symbols_header.sh_link);
}

/* The hook judges the programs that are started later, so it is asked about the first one too. */
static enum hook_fit fit_of(const struct workspace *workspace, const char *hook, const char *program,
                            const struct launch_plan *plan)
{
    void *library = hook ? dlopen(hook, RTLD_NOW | RTLD_LOCAL) : NULL;
    hook_fit_function *judge = library ? (hook_fit_function *)dlsym(library, HOOK_FIT_FUNCTION) : NULL;
    if (!judge)
        notices_leave(workspace->inbox_fd, NOTICE_AGENTS_UNLOADABLE);
    return judge ? judge(program, (char *const *)plan->arguments.items, workspace->inbox, hook) : HOOK_DOES_NOT_FIT;
}

/* Returns the libraries to preload, without the hook of this run or of one around it, or NULL. The caller frees it. */
static char *other_libraries(const struct launch_plan *plan)
{
    const char *list = launch_plan_get(plan, "LD_PRELOAD");
    if (!list || !strstr(list, HOOK_NAME_PREFIX))
        return list ? string_copy(list) : NULL;
    struct buffer others = {0};
    AUTO_FREE char *words = string_copy(list);
    char *rest = NULL;
    for (char *word = strtok_r(words, ": ", &rest); word; word = strtok_r(NULL, ": ", &rest))
        if (!text_starts_with(path_base(word), HOOK_NAME_PREFIX))
            buffer_printf(&others, "%s%s", others.size ? ":" : "", word);
    return others.size ? buffer_text(&others) : NULL;
}

struct error *hook_preload(const struct workspace *workspace, enum hook_build build, struct launch_plan *plan)
{
    AUTO_FREE char *program = command_find(plan->arguments.items[0]);
    if (!program || is_self_contained(program))
        return NULL;
    const char *name = build == HOOK_FOR_JVM ? HOOK_NAME_PREFIX ".so" : HOOK_NAME_PREFIX "-node.so";
    TRY(agent_files_check(name));
    TRY(agent_files_check(JVM_AGENT));
    /* A daemon may keep the path in LD_PRELOAD, so it must not be one that goes away. */
    AUTO_FREE char *hook = agent_files_lasting_path(name), *agent = agent_files_lasting_path(JVM_AGENT);
    AUTO_FREE char *module = mono_module_path();
    const char *value =
        hook && agent ? arena_format(&plan->arena, "%s:%s:%s:%s", workspace->inbox, hook, agent, module ? module : "")
                      : NULL;
    enum hook_fit fit = fit_of(workspace, value && strlen(value) < HOOK_VALUE_LIMIT ? hook : NULL, program, plan);
    if (fit == HOOK_DOES_NOT_FIT)
        return NULL;
    workspace_tell_outer_run();
    AUTO_FREE char *folder = path_folder(hook), *others = other_libraries(plan);
    AUTO_FREE char *entry =
        string_format("%s/%s%s", folder, fit == HOOK_FITS_BY_PLATFORM ? HOOK_BY_PLATFORM : "", name);
    /* The user's own libraries stay first, which a sanitizer insists on. */
    launch_plan_set(plan, "LD_PRELOAD", others ? arena_format(&plan->arena, "%s:%s", others, entry) : entry);
    launch_plan_set(plan, HOOK_VARIABLE, value);
    return NULL;
}
