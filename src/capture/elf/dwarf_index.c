#include "capture/elf/dwarf_index.h"

#include "base/range_map.h"
#include "base/text.h"

#include <dwarf.h>

struct unit {
    Dwarf_Die skeleton, entries; /* These two are the same, unless the DWARF is split. */
    bool is_indexed;
};

struct dwarf_index {
    Dwarf *dwarf;
    struct arena arena;
    struct range_map units, functions;
    struct map scopes; /* This maps a function's entry to the namespaces and classes around it. */
    struct map names, paths;
};

static void add_ranges(struct range_map *map, Dwarf_Die *entry, void *value)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1) /* The linker leaves the code that it dropped at 0 or 1. */
            range_map_set(map, start, end, value);
}

/* libdw reads and unpacks every section that it knows, and these are a large part that says nothing of lines. */
static void hide_unused_sections(const struct elf_file *file)
{
    static const char *const names[] = {".debug_loc",   ".debug_loclists", ".debug_frame",
                                        ".debug_macro", ".debug_macinfo",  ".debug_pubnames"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, names[i], &header);
        header.sh_type = SHT_NOBITS;
        if (section)
            gelf_update_shdr(section, &header);
    }
}

struct dwarf_index *dwarf_index_new(const struct elf_file *file)
{
    hide_unused_sections(file);
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;
    struct dwarf_index *index = memory_zeroed(1, sizeof *index);
    index->dwarf = dwarf;
    /* The ranges come from the units themselves, because clang leaves out .debug_aranges. */
    struct unit unit = {0};
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &unit.skeleton, NULL) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_ranges(&index->units, &unit.skeleton, arena_copy(&index->arena, &unit, sizeof unit));
    return index;
}

static void index_children(struct dwarf_index *index, Dwarf_Die *parent, const char *scope, int depth)
{
    Dwarf_Die entry;
    if (depth > DWARF_NESTING_LIMIT || dwarf_child(parent, &entry))
        return;
    do {
        int tag = dwarf_tag(&entry);
        bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
                        tag == DW_TAG_union_type;
        const char *inner_scope = scope;
        if (tag == DW_TAG_subprogram) {
            map_set_pointer(&index->scopes, (uintptr_t)entry.addr, 0, scope);
            if (dwarf_hasattr(&entry, DW_AT_low_pc) || dwarf_hasattr(&entry, DW_AT_ranges))
                add_ranges(&index->functions, &entry, arena_copy(&index->arena, &entry, sizeof entry));
        } else if (is_scope && dwarf_haschildren(&entry) > 0) {
            const char *name = dwarf_diename(&entry);
            const char *unnamed = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
            inner_scope = arena_format(&index->arena, "%s%s::", scope ? scope : "", name ? name : unnamed);
        }
        if (is_scope || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module)
            index_children(index, &entry, inner_scope, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

bool dwarf_index_find(struct dwarf_index *index, uint64_t address, struct dwarf_entries *entries)
{
    struct unit *unit = range_map_at(&index->units, address);
    if (!unit)
        return false;
    if (!unit->is_indexed) {
        unit->is_indexed = true;
        if (dwarf_cu_info(unit->skeleton.cu, NULL, NULL, NULL, &unit->entries, NULL, NULL, NULL) || !unit->entries.addr)
            unit->entries = unit->skeleton;
        index_children(index, &unit->entries, NULL, 0);
    }
    const Dwarf_Die *function = range_map_at(&index->functions, address);
    *entries = (struct dwarf_entries){.unit = unit->skeleton, .has_function = function};
    if (function)
        entries->function = *function;
    return true;
}

static const char *inherited_string(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Die referenced(Dwarf_Die entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    return dwarf_formref_die(dwarf_attr(&entry, name, &attribute), &target) ? target : entry;
}

static struct method_name name_of(struct dwarf_index *index, Dwarf_Die *origin)
{
    const char *symbol = inherited_string(origin, DW_AT_linkage_name);
    symbol = symbol ? symbol : inherited_string(origin, DW_AT_MIPS_linkage_name);
    if (symbol && (text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R")))
        return demangle(&index->arena, symbol);
    Dwarf_Die declaration = referenced(referenced(*origin, DW_AT_abstract_origin), DW_AT_specification);
    const char *scope = map_get_pointer(&index->scopes, (uintptr_t)declaration.addr, 0);
    const char *name = inherited_string(origin, DW_AT_name);
    return (struct method_name){.name =
                                    arena_format(&index->arena, "%s%s", scope ? scope : "", name ? name : "[unnamed]")};
}

struct method_name dwarf_index_name(struct dwarf_index *index, Dwarf_Die *entry)
{
    Dwarf_Die origin = referenced(*entry, DW_AT_abstract_origin);
    const struct method_name *known = map_get_pointer(&index->names, (uintptr_t)origin.addr, 0);
    if (known)
        return *known;
    struct method_name name = name_of(index, &origin);
    map_set_pointer(&index->names, (uintptr_t)origin.addr, 0, arena_copy(&index->arena, &name, sizeof name));
    return name;
}

const char *dwarf_index_path(struct dwarf_index *index, Dwarf_Die *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *path = map_get_pointer(&index->paths, (uintptr_t)file, 0);
    if (!path) {
        const char *folder = inherited_string(unit, DW_AT_comp_dir);
        AUTO_FREE char *joined = *file != '/' && folder && *folder == '/' ? string_format("%s/%s", folder, file) : NULL;
        path = arena_intern(&index->arena, joined ? joined : file);
        map_set_pointer(&index->paths, (uintptr_t)file, 0, path);
    }
    return path;
}

void dwarf_index_free(struct dwarf_index *index)
{
    if (!index)
        return;
    range_map_free(&index->units);
    range_map_free(&index->functions);
    map_free(&index->scopes);
    map_free(&index->names);
    map_free(&index->paths);
    arena_free(&index->arena);
    dwarf_end(index->dwarf);
    free(index);
}
