#include "capture/dwarf/dwarf_names.h"

#include "base/text.h"

#include <dwarf.h>

/* Damaged entries may refer to each other in a circle. */
enum { ORIGIN_LIMIT = 16, SCOPE_LIMIT = 64 };

bool dwarf_entry_inherit(struct dwarf_entry *entry, enum dwarf_attribute attribute)
{
    for (int i = 0; i < ORIGIN_LIMIT && !entry->values[attribute].form && dwarf_entry_follow_origin(entry); i++) {
    }
    return entry->values[attribute].form;
}

static const char *inherited_string(struct dwarf_entry entry, enum dwarf_attribute attribute)
{
    return dwarf_entry_inherit(&entry, attribute) ? dwarf_unit_string(entry.unit, entry.values[attribute]) : NULL;
}

static const char *mangled_name(const struct dwarf_entry *entry)
{
    const char *symbol = inherited_string(*entry, ATTRIBUTE_LINKAGE_NAME);
    if (symbol)
        return symbol_is_mangled(symbol) ? symbol : NULL;
    /* g++ gives the body of an OpenMP region its symbol for a name. A plain name such as _Rb_tree is not mangled. */
    const char *name = inherited_string(*entry, ATTRIBUTE_NAME);
    return name && text_starts_with(name, "_Z") && strpbrk(name, "0123456789") ? name : NULL;
}

static bool is_named_scope(uint64_t tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* Entries do not point to their parents, so those of a unit are found in one pass. Offset 0 marks the unit as done. */
static void index_parents(struct dwarf_names *names, const struct dwarf_unit *unit)
{
    map_set(&names->parents, (uintptr_t)unit, 0, 1);
    uint64_t scopes[DWARF_NESTING_LIMIT + 1] = {0};
    struct dwarf_walk walk = {0};
    bool descends = dwarf_entry_read(unit, unit->root, &walk.entry);
    for (bool has_more = descends; has_more && dwarf_walk_next(&walk, descends);) {
        bool is_scope = is_named_scope(walk.entry.tag);
        if (is_scope)
            map_set(&names->parents, (uintptr_t)unit, walk.entry.offset, scopes[walk.depth - 1]);
        scopes[walk.depth] = is_scope ? walk.entry.offset : scopes[walk.depth - 1];
        descends = is_scope || walk.entry.tag == DW_TAG_lexical_block || walk.entry.tag == DW_TAG_module;
    }
}

static bool move_to_parent(struct dwarf_names *names, struct dwarf_entry *entry)
{
    for (int i = 0; i < ORIGIN_LIMIT && dwarf_entry_follow_origin(entry); i++) {
    }
    if (!map_get(&names->parents, (uintptr_t)entry->unit, 0))
        index_parents(names, entry->unit);
    uint64_t parent = map_get(&names->parents, (uintptr_t)entry->unit, entry->offset);
    return parent && dwarf_entry_read(entry->unit, parent, entry);
}

static const char *own_name(const struct dwarf_entry *entry)
{
    const char *name = inherited_string(*entry, ATTRIBUTE_NAME);
    if (name && *name)
        return name;
    if (entry->tag == DW_TAG_subprogram || entry->tag == DW_TAG_inlined_subroutine)
        return "[unnamed]";
    return entry->tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
}

/* gcc gives no mangled names to the functions that are local to a file, so theirs are put together from the scopes. */
static const char *qualified_name(struct dwarf_names *names, struct dwarf_entry entry)
{
    AUTO_FREE char *name = string_copy(own_name(&entry));
    const char *mangled = NULL;
    for (int i = 0; i < SCOPE_LIMIT && !mangled && move_to_parent(names, &entry); i++) {
        mangled = entry.tag == DW_TAG_subprogram ? mangled_name(&entry) : NULL;
        AUTO_FREE char *inner = name;
        name = string_format("%s::%s", mangled ? demangle(&names->arena, mangled).name : own_name(&entry), inner);
    }
    return arena_intern(&names->arena, name);
}

struct method_name dwarf_names_of(struct dwarf_names *names, const struct dwarf_entry *entry)
{
    struct dwarf_entry named = *entry;
    if (entry->tag == DW_TAG_inlined_subroutine && !entry->values[ATTRIBUTE_NAME].form)
        dwarf_entry_follow_origin(&named);
    const struct method_name *known = map_get_pointer(&names->known, (uintptr_t)named.unit, named.offset);
    if (known)
        return *known;
    const char *mangled = mangled_name(&named);
    struct method_name name =
        mangled ? demangle(&names->arena, mangled) : (struct method_name){.name = qualified_name(names, named)};
    /* A name that could not be read is not kept, so that each function that needs it hears of the fault. */
    if (mangled || inherited_string(named, ATTRIBUTE_NAME))
        map_set_pointer(&names->known, (uintptr_t)named.unit, named.offset,
                        arena_copy(&names->arena, &name, sizeof name));
    return name;
}

const char *dwarf_names_symbol_of(struct dwarf_names *names, const struct dwarf_entry *entry)
{
    const char *mangled = mangled_name(entry);
    return mangled ? mangled : inherited_string(*entry, ATTRIBUTE_NAME) ? dwarf_names_of(names, entry).name : NULL;
}

/* A suffix after a dot marks a part or a clone, as in "f.cold", and one after an at sign is a version. */
static bool is_variant_of(const char *symbol, const char *name)
{
    return name && text_starts_with(symbol, name) && strchr(".@", symbol[strlen(name)]);
}

/* The compiler and the demangler spell template arguments and scopes in different ways, so only the name counts. */
static bool ends_in_name(const char *symbol, const char *name)
{
    size_t length = strcspn(name, "<");
    for (const char *part = symbol; part; part = strstr(part, "::"), part = part ? part + 2 : NULL)
        if (length && strncmp(part, name, length) == 0 && strchr("<[.", part[length]))
            return true;
    return false;
}

/* An example is "__GI___libc_malloc" for "malloc". */
static bool is_reserved_name_for(const char *name, const char *symbol)
{
    symbol += strspn(symbol, "_");
    size_t length = strcspn(symbol, ".@"), whole = strlen(name);
    return *name == '_' && whole > length && name[whole - length - 1] == '_' &&
           memcmp(name + whole - length, symbol, length) == 0;
}

bool dwarf_names_match(struct dwarf_names *names, const struct dwarf_entry *entry, struct method_name symbol)
{
    if (mangled_name(entry)) {
        struct method_name own = dwarf_names_of(names, entry);
        return is_variant_of(symbol.name, own.name) &&
               (!own.signature || !symbol.signature || text_starts_with(symbol.signature, own.signature));
    }
    const char *name = inherited_string(*entry, ATTRIBUTE_NAME);
    return is_variant_of(symbol.name, inherited_string(*entry, ATTRIBUTE_LINKAGE_NAME)) ||
           (name && (is_variant_of(symbol.name, name) || ends_in_name(symbol.name, name) ||
                     is_reserved_name_for(name, symbol.name)));
}

void dwarf_names_free(struct dwarf_names *names)
{
    map_free(&names->known);
    map_free(&names->parents);
    arena_free(&names->arena);
}
