#include "capture/elf/debug_data.h"

#include "base/text.h"
#include "capture/dwarf/dwarf_lines.h"
#include "capture/elf/debug_file.h"
#include "capture/elf/elf_symbols.h"
#include "capture/elf/split_files.h"

/* Copying a debug file holds up sampling, so one that is larger is opened again at the end, if that can be done. */
enum { COPY_LIMIT = 64 << 20 };

struct debug_data {
    const struct elf_file *binary;
    const char *path, *root;
    struct debug_servers *servers;
    struct arena arena;
    symbol_table functions, variables;

    bool has_dwarf, dwarf_is_separate;
    struct debug_file separate, supplement; /* Each is detached, or else absent until the DWARF is read. */
    struct error *separate_problem, *supplement_problem;
    struct split_files splits;

    bool is_read;
    struct debug_sections sections, supplement_sections;
    struct dwarf_index *index;
};

static void replace_error(struct error **kept, struct error *error)
{
    error_free(*kept);
    *kept = error;
}

static void copy_named(struct arena *arena, const symbol_table *symbols, symbol_table *copies)
{
    vector_each (symbol, symbols) {
        vector_push(copies, *symbol);
        vector_last(copies)->name = arena_copy(arena, symbol->name, strlen(symbol->name) + 1);
    }
}

static void copy_symbols(struct debug_data *data, const struct elf_file *file)
{
    AUTO(vector_free) symbol_table functions = {0}, variables = {0};
    elf_add_symbols(file, &functions);
    elf_add_variables(file, &variables);
    copy_named(&data->arena, &functions, &data->functions);
    copy_named(&data->arena, &variables, &data->variables);
}

static bool has_whole_dwarf(const struct elf_file *file)
{
    return debug_sections_have(file, SECTION_INFO) && debug_sections_have(file, SECTION_LINE);
}

static bool has_any_dwarf(const struct elf_file *file)
{
    return debug_sections_have(file, SECTION_INFO) || debug_sections_have(file, SECTION_LINE);
}

static void adopt_separate(struct debug_data *data)
{
    copy_symbols(data, data->separate.elf);
    data->dwarf_is_separate = !has_whole_dwarf(data->binary) && has_any_dwarf(data->separate.elf);
    data->has_dwarf |= data->dwarf_is_separate;
    data->splits.debug_path = arena_intern(&data->arena, data->separate.path);
}

static void seek_supplement(struct debug_data *data, const struct elf_file *dwarf)
{
    if (data->supplement.elf)
        return;
    const char *path = data->dwarf_is_separate ? data->splits.debug_path : data->path;
    replace_error(&data->supplement_problem,
                  debug_file_find_supplement(dwarf, path, data->root, data->servers, &data->supplement));
}

/* What lies under a process's root cannot be reached once the process has gone. */
static bool is_within_reach_only_now(const struct debug_data *data)
{
    if (!data->root)
        return false;
    AUTO_FREE char *in_root = string_format("%s%s", data->root, data->path);
    struct stat ours, theirs;
    bool is_ours = stat(data->path, &ours) == 0 &&
                   (stat(in_root, &theirs) != 0 || (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino));
    return !is_ours || (data->separate.path && text_starts_with(data->separate.path, data->root));
}

void debug_data_keep_files(struct debug_data *data, const char *root, struct copy_budget budget)
{
    if (!data->has_dwarf || data->is_read || !data->path)
        return;
    data->root = data->splits.root = arena_intern(&data->arena, root);
    if (data->dwarf_is_separate && !data->separate.elf)
        error_free(debug_file_find(data->binary, data->path, data->root, &data->separate));
    const struct elf_file *dwarf = data->dwarf_is_separate ? data->separate.elf : data->binary;
    if (!dwarf)
        return;
    bool must_keep = is_within_reach_only_now(data);
    if (must_keep)
        seek_supplement(data, dwarf);
    if (data->dwarf_is_separate && (must_keep || (dwarf->status.st_size <= COPY_LIMIT &&
                                                  !text_starts_with(data->separate.path, DEBUG_FOLDER "/"))))
        debug_file_keep(&data->separate, budget);
    else
        debug_file_free(&data->separate);
    debug_file_keep(&data->supplement, budget);
    if (must_keep)
        split_files_keep_package(&data->splits, budget);
}

struct debug_data *debug_data_new(const struct elf_file *binary, const char *path, const char *root)
{
    struct debug_data *data = memory_zeroed(1, sizeof *data);
    data->binary = binary;
    data->path = data->splits.binary_path = arena_intern(&data->arena, path);
    data->root = data->splits.root = arena_intern(&data->arena, root);
    data->has_dwarf = has_any_dwarf(binary);
    if (!data->path)
        return data;
    if (!has_whole_dwarf(binary) || !elf_file_section(binary, ".symtab", NULL))
        data->separate_problem = debug_file_find(binary, data->path, data->root, &data->separate);
    if (data->separate.elf)
        adopt_separate(data);
    AUTO_POINTER(elf_file_free) struct elf_file *embedded = data->functions.count ? NULL : debug_file_embedded(binary);
    if (embedded)
        copy_symbols(data, embedded);
    debug_file_free(&data->separate);
    return data;
}

void debug_data_add_functions(const struct debug_data *data, symbol_table *functions)
{
    vector_each (function, &data->functions)
        vector_push(functions, *function);
}

void debug_data_add_variables(const struct debug_data *data, symbol_table *variables)
{
    vector_each (variable, &data->variables)
        vector_push(variables, *variable);
}

bool debug_data_has_dwarf(const struct debug_data *data)
{
    return data->has_dwarf;
}

bool debug_data_fetch(struct debug_data *data, struct debug_servers *servers)
{
    data->servers = servers;
    if (data->dwarf_is_separate || has_whole_dwarf(data->binary))
        return false;
    replace_error(&data->separate_problem, debug_file_fetch(data->binary, servers, &data->separate));
    if (!data->separate.elf)
        return false;
    adopt_separate(data);
    debug_file_detach(&data->separate);
    return true;
}

static void read_dwarf(struct debug_data *data)
{
    if (data->is_read || !data->has_dwarf)
        return;
    data->is_read = true;
    if (data->dwarf_is_separate && !data->separate.elf) {
        struct error *problem = debug_file_find(data->binary, data->path, data->root, &data->separate);
        if (!problem && !data->separate.elf)
            problem = error_new("its debug file %s was deleted while recording; keep it in place until the end",
                                data->splits.debug_path);
        replace_error(&data->separate_problem, problem);
        debug_file_detach(&data->separate);
    }
    const struct elf_file *dwarf = data->dwarf_is_separate ? data->separate.elf : data->binary;
    if (!dwarf)
        return;
    data->sections = debug_sections_read(dwarf, SECTIONS_LINKED);
    seek_supplement(data, dwarf);
    debug_file_detach(&data->supplement);
    if (data->supplement.elf)
        data->supplement_sections = debug_sections_read(data->supplement.elf, SECTIONS_LINKED);
    data->index = dwarf_index_new(
        &(struct dwarf_source){.sections = data->sections.dwarf,
                               .supplement = data->supplement.elf ? &data->supplement_sections.dwarf : NULL,
                               .code = debug_sections_code_range(dwarf),
                               .find_split = split_files_find,
                               .context = &data->splits});
}

void debug_data_add_function_at(struct debug_data *data, uint64_t address, symbol_table *functions)
{
    read_dwarf(data);
    struct dwarf_function found = data->index ? dwarf_index_find_at(data->index, address) : (struct dwarf_function){0};
    const char *name = found.has_entry ? dwarf_names_symbol_of(dwarf_index_names(data->index), &found.entry) : NULL;
    if (name)
        vector_push(functions, {.start = found.range.start,
                                .end = found.range.end,
                                .name = arena_intern(&data->arena, name),
                                .is_sized = true,
                                .is_local = true});
}

static char *explain(const struct debug_data *data, struct dwarf_shortfall shortfall)
{
    const char *unreadable =
        data->sections.unreadable ? data->sections.unreadable : data->supplement_sections.unreadable;
    if (shortfall.faults.missing_section && unreadable)
        return string_format("its section %s is damaged, or compressed by other means than zlib and zstd; build or "
                             "install it again",
                             unreadable);
    if (shortfall.faults.lacks_supplement && data->supplement_problem)
        return string_copy(data->supplement_problem->message);
    if (shortfall.faults.missing_section)
        return string_format("its DWARF lacks the section %s; do not remove that when you strip it",
                             shortfall.faults.missing_section);
    if (shortfall.faults.is_damaged || shortfall.faults.lacks_supplement)
        return string_copy("its DWARF is damaged, or of a version other than 2 to 5; build or install it again");
    if (shortfall.is_folded)
        return string_copy("the linker folded several functions into this code, and their lines cannot be told apart; "
                           "build with the full -g, or link with --icf=none");
    return shortfall.split_problem ? string_copy(shortfall.split_problem) : NULL;
}

char *debug_data_build_lines(struct debug_data *data, const struct stored_function *function, struct line_table *table)
{
    read_dwarf(data);
    if (!data->index)
        return data->separate_problem ? string_copy(data->separate_problem->message) : NULL;
    const struct code_symbol symbol = {.range = {.start = function->start, .end = function->end},
                                       .name = function->name,
                                       .has_aliases = function->has_aliases};
    return explain(data, dwarf_lines_build(data->index, &symbol, table));
}

void debug_data_drop_dwarf(struct debug_data *data)
{
    data->is_read = false;
    dwarf_index_free(TAKE(data->index));
    debug_sections_free(&data->sections);
    debug_sections_free(&data->supplement_sections);
    split_files_close(&data->splits);
    debug_file_free(&data->separate);
    debug_file_free(&data->supplement);
}

void debug_data_free(struct debug_data *data)
{
    if (!data)
        return;
    debug_data_drop_dwarf(data);
    error_free(data->separate_problem);
    error_free(data->supplement_problem);
    vector_free(&data->functions);
    vector_free(&data->variables);
    arena_free(&data->arena);
    free(data);
}
