#include "capture/elf/split_files.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/dwarf/dwarf_package.h"

/* A moved build is looked for in this many folders above the binary, with this many of a path's last components. */
enum { ANCESTOR_LIMIT = 8, COMPONENT_LIMIT = 16 };

static struct split_file take_found(struct debug_search *search)
{
    struct split_file split = {.file = debug_search_take(search)};
    debug_file_detach(&split.file);
    if (split.file.elf)
        split.sections = debug_sections_read(split.file.elf, SECTIONS_SPLIT);
    return split;
}

static const char *judge_package(const struct elf_file *file, const void *wanted)
{
    return debug_sections_have(file, SECTION_CU_INDEX) ? NULL : "has no index of units";
}

/* Without a budget, a package of any size is read. */
static void seek_package(struct split_files *files, const struct copy_budget *budget)
{
    if (files->has_sought_package)
        return;
    AUTO(debug_search_free) struct debug_search search = {.root = files->root, .judge = judge_package};
    if (files->binary_path) {
        debug_search_try(&search, "%s.dwp", files->binary_path);
        debug_search_try(&search, DEBUG_FOLDER "%s.dwp", files->binary_path);
    }
    if (files->debug_path) {
        const char *path = files->debug_path;
        debug_search_try(&search, "%s.dwp", path);
        if (text_ends_with(path, ".debug"))
            debug_search_try(&search, "%.*s.dwp", (int)(strlen(path) - strlen(".debug")), path);
    }
    if (budget && search.found.elf && !budget->take(budget->context, (size_t)search.found.elf->status.st_size))
        return;
    files->has_sought_package = true;
    files->package = take_found(&search);
    files->package_refusal = files->package.file.elf ? string_format("%s is from another build, or lacks this unit",
                                                                     files->package.file.path)
                                                     : TAKE(search.refusal);
}

void split_files_keep_package(struct split_files *files, struct copy_budget budget)
{
    seek_package(files, &budget);
}

static const char *judge_split_file(const struct elf_file *file, const void *id)
{
    AUTO(debug_sections_free) struct debug_sections sections = debug_sections_read(file, SECTIONS_SPLIT);
    if (sections.unreadable)
        return "is damaged";
    return dwarf_sections_have_split(&sections.dwarf, *(const uint64_t *)id) ? NULL : FROM_ANOTHER_BUILD;
}

/* Tries "FOLDER/c.dwo", "FOLDER/b/c.dwo" and so on, for a path that ends in "a/b/c.dwo". */
static void try_tails(struct debug_search *search, const char *folder, const char *path)
{
    int tried = 0;
    for (const char *tail = path + strlen(path); tail-- > path && tried < COMPONENT_LIMIT;)
        if (*tail != '/' && (tail == path || tail[-1] == '/')) {
            debug_search_try(search, "%s/%s", folder, tail);
            tried++;
        }
}

/* The build's folder may have moved, or a prefix map may hide it. The unit's id tells the right file from others. */
static void try_near(struct debug_search *search, const char *neighbour, const char *path)
{
    AUTO_FREE char *folder = neighbour && *neighbour == '/' ? string_copy(neighbour) : NULL;
    char *slash;
    for (int i = 0; folder && i < ANCESTOR_LIMIT && (slash = strrchr(folder, '/')); i++) {
        *slash = '\0';
        try_tails(search, folder, path);
    }
}

static const char *find_own_file(struct split_files *files, struct split_reference reference,
                                 struct dwarf_sections *sections)
{
    const char *name = reference.name ? reference.name : "";
    AUTO_FREE char *path = *name == '/' || !reference.build_folder
                               ? string_copy(name)
                               : string_format("%s/%s", reference.build_folder, name);
    AUTO(debug_search_free)
    struct debug_search search = {.root = files->root, .judge = judge_split_file, .wanted = &reference.id};
    debug_search_try(&search, "%s", path);
    try_near(&search, files->binary_path, path);
    try_near(&search, files->debug_path, path);
    try_tails(&search, ".", path);
    if (search.found.elf) {
        vector_push(&files->others, take_found(&search));
        *sections = vector_last(&files->others)->sections.dwarf;
        return NULL;
    }
    if (files->package_refusal)
        return arena_format(&files->problems,
                            "its inlined calls are in a package, but %s; pack this build's .dwo files again, or keep "
                            "them, since GNU's dwp cannot pack DWARF 5",
                            files->package_refusal);
    if (search.refusal)
        return arena_format(&files->problems, "its inlined calls are in a split file, but %s; build and link again",
                            search.refusal);
    return arena_format(&files->problems,
                        "its inlined calls are in the split file %s, which was not found; keep the build's .dwo files, "
                        "or put a .dwp package beside the binary",
                        path);
}

const char *split_files_find(void *context, struct split_reference reference, struct dwarf_sections *sections)
{
    struct split_files *files = context;
    seek_package(files, NULL);
    struct dwarf_sections packed = files->package.sections.dwarf;
    if (!dwarf_package_narrow(&packed, reference.id) || !dwarf_sections_have_split(&packed, reference.id))
        return find_own_file(files, reference, sections);
    *sections = packed;
    return NULL;
}

static void split_file_free(struct split_file *split)
{
    debug_sections_free(&split->sections);
    debug_file_free(&split->file);
}

void split_files_close(struct split_files *files)
{
    split_file_free(&files->package);
    vector_each (split, &files->others)
        split_file_free(split);
    vector_free(&files->others);
    free(files->package_refusal);
    arena_free(&files->problems);
    *files =
        (struct split_files){.binary_path = files->binary_path, .debug_path = files->debug_path, .root = files->root};
}
