#include "capture/dwarf/dwarf_file.h"

#include <dwarf.h>

/* Attributes may take no space in an entry, so only a limit keeps the work in proportion to the input. */
enum { ATTRIBUTES_LIMIT = 256 };

struct cursor dwarf_file_cursor(const struct dwarf_file *file, enum dwarf_section section, uint64_t offset)
{
    struct cursor cursor = cursor_over(file->sections.of[section]);
    cursor_take(&cursor, offset);
    cursor.failed = !cursor_left(&cursor);
    if (!cursor.size)
        file->faults->missing_section = dwarf_section_name(section);
    else
        file->faults->is_damaged |= cursor.failed;
    return cursor;
}

static void skip_abbreviation(struct cursor *table)
{
    cursor_varint(table);
    cursor_u8(table);
    for (uint64_t name = 1, form = 1; name || form;) {
        name = cursor_varint(table);
        form = cursor_varint(table);
        if (form == DW_FORM_implicit_const)
            cursor_varint(table);
    }
}

/* Of most units only the root is ever read, so a table is indexed only once another entry needs it. */
static struct cursor find_abbreviation(const struct dwarf_unit *unit, uint64_t code, bool is_root)
{
    struct map *index = &unit->file->abbreviations;
    uint64_t known = map_get(index, unit->abbreviations, code);
    struct cursor table = dwarf_file_cursor(unit->file, SECTION_ABBREV, known ? known : unit->abbreviations);
    struct cursor found = {.failed = true};
    if (known)
        return table;
    for (uint64_t next; (next = cursor_varint(&table)); skip_abbreviation(&table)) {
        if (next == code && is_root)
            return table;
        found = next == code ? table : found;
        if (!is_root)
            map_set(index, unit->abbreviations, next, table.position);
    }
    return found;
}

static enum dwarf_attribute attribute_named(uint64_t name, uint64_t tag)
{
    bool is_call = tag == DW_TAG_inlined_subroutine;
    switch (name) {
    case DW_AT_name:
        return ATTRIBUTE_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return ATTRIBUTE_LINKAGE_NAME;
    case DW_AT_low_pc:
        return ATTRIBUTE_LOW_PC;
    case DW_AT_high_pc:
        return ATTRIBUTE_HIGH_PC;
    case DW_AT_ranges:
        return ATTRIBUTE_RANGES;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return ATTRIBUTE_ORIGIN;
    case DW_AT_call_file:
    case DW_AT_decl_file:
        return is_call == (name == DW_AT_call_file) ? ATTRIBUTE_FILE : ATTRIBUTE_COUNT;
    case DW_AT_call_line:
    case DW_AT_decl_line:
        return is_call == (name == DW_AT_call_line) ? ATTRIBUTE_LINE : ATTRIBUTE_COUNT;
    case DW_AT_sibling:
        return ATTRIBUTE_SIBLING;
    case DW_AT_stmt_list:
        return ATTRIBUTE_LINE_PROGRAM;
    case DW_AT_comp_dir:
        return ATTRIBUTE_FOLDER;
    case DW_AT_str_offsets_base:
        return ATTRIBUTE_STRING_OFFSETS_BASE;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        return ATTRIBUTE_ADDRESSES_BASE;
    case DW_AT_rnglists_base:
        return ATTRIBUTE_RANGE_LISTS_BASE;
    case DW_AT_GNU_ranges_base:
        return ATTRIBUTE_SPLIT_RANGES_BASE;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return ATTRIBUTE_SPLIT_NAME;
    case DW_AT_GNU_dwo_id:
        return ATTRIBUTE_SPLIT_ID;
    default:
        return ATTRIBUTE_COUNT;
    }
}

static bool read_attributes(struct cursor *data, struct cursor abbreviation, struct dwarf_entry *entry)
{
    entry->tag = cursor_varint(&abbreviation);
    entry->has_children = cursor_u8(&abbreviation);
    for (int i = 0; i < ATTRIBUTES_LIMIT; i++) {
        uint64_t name = cursor_varint(&abbreviation), form = cursor_varint(&abbreviation);
        if (!name && !form)
            return entry->tag && !abbreviation.failed;
        struct dwarf_value value =
            form == DW_FORM_implicit_const
                ? (struct dwarf_value){.form = DW_FORM_sdata, .number = (uint64_t)dwarf_read_signed(&abbreviation)}
                : dwarf_read_value(data, entry->unit->encoding, form);
        enum dwarf_attribute attribute = attribute_named(name, entry->tag);
        if (attribute != ATTRIBUTE_COUNT && (name != DW_AT_specification || !entry->values[attribute].form))
            entry->values[attribute] = value;
    }
    return false;
}

bool dwarf_entry_read(const struct dwarf_unit *unit, uint64_t offset, struct dwarf_entry *entry)
{
    struct cursor data = {.data = unit->file->sections.of[SECTION_INFO].data,
                          .size = unit->end,
                          .position = offset,
                          .failed = offset < unit->root || offset >= unit->end};
    *entry = (struct dwarf_entry){.unit = unit, .offset = offset};
    uint64_t code = cursor_varint(&data);
    bool is_read =
        (!code || read_attributes(&data, find_abbreviation(unit, code, offset == unit->root), entry)) && !data.failed;
    entry->end = data.position;
    unit->file->faults->is_damaged |= !is_read;
    return is_read;
}

static const struct dwarf_unit *unit_holding(const struct dwarf_file *file, uint64_t offset)
{
    size_t started = vector_partition(&file->units, unit, unit->start <= offset);
    file->faults->is_damaged |= !started;
    return started ? &file->units.items[started - 1] : NULL;
}

static const struct dwarf_file *supplement_of(const struct dwarf_file *file)
{
    file->faults->lacks_supplement |= !file->supplement;
    return file->supplement;
}

static bool refers_within_unit(struct dwarf_value value)
{
    return value.form >= DW_FORM_ref1 && value.form <= DW_FORM_ref_udata;
}

bool dwarf_entry_follow_origin(struct dwarf_entry *entry)
{
    struct dwarf_value value = entry->values[ATTRIBUTE_ORIGIN];
    const struct dwarf_unit *unit = entry->unit;
    if (refers_within_unit(value))
        value.number += unit->start;
    else if (value.form == DW_FORM_ref_addr)
        unit = unit_holding(unit->file, value.number);
    else if (value.form == DW_FORM_GNU_ref_alt || value.form == DW_FORM_ref_sup4 || value.form == DW_FORM_ref_sup8)
        unit = supplement_of(unit->file) ? unit_holding(unit->file->supplement, value.number) : NULL;
    else
        return false;
    struct dwarf_entry origin;
    if (!unit || !dwarf_entry_read(unit, value.number, &origin))
        return false;
    *entry = origin;
    return true;
}

static const char *string_at(const struct dwarf_file *file, enum dwarf_section section, uint64_t offset)
{
    struct cursor cursor = dwarf_file_cursor(file, section, offset);
    const char *text = cursor_string(&cursor);
    return cursor.failed ? NULL : text;
}

const char *dwarf_unit_string(const struct dwarf_unit *unit, struct dwarf_value value)
{
    const struct dwarf_file *file = unit->file;
    switch (value.form) {
    case DW_FORM_string:
        return (const char *)(uintptr_t)value.number;
    case DW_FORM_strp:
        return string_at(file, SECTION_STR, value.number);
    case DW_FORM_line_strp:
        return string_at(file, SECTION_LINE_STR, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return supplement_of(file) ? string_at(file->supplement, SECTION_STR, value.number) : NULL;
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
        uint8_t size = unit->encoding.offset_size;
        struct cursor slot =
            dwarf_file_cursor(file, SECTION_STR_OFFSETS, unit->string_offsets_base + value.number * size);
        uint64_t offset = cursor_uint(&slot, size);
        return slot.failed ? NULL : string_at(file, SECTION_STR, offset);
    }
    default:
        return NULL;
    }
}

uint64_t dwarf_unit_address(const struct dwarf_unit *unit, struct dwarf_value value)
{
    if (value.form == DW_FORM_addr || !value.form)
        return value.number;
    unit = unit->skeleton ? unit->skeleton : unit;
    uint8_t size = unit->encoding.address_size;
    struct cursor slot = dwarf_file_cursor(unit->file, SECTION_ADDR, unit->addresses_base + value.number * size);
    return cursor_uint(&slot, size);
}

bool dwarf_walk_next(struct dwarf_walk *walk, bool into_children)
{
    struct dwarf_entry *entry = &walk->entry;
    const struct dwarf_unit *unit = entry->unit;
    int deepest = MIN(walk->depth + into_children, DWARF_NESTING_LIMIT);
    do {
        struct dwarf_value sibling = entry->values[ATTRIBUTE_SIBLING];
        uint64_t next = entry->end;
        if (walk->depth >= deepest && refers_within_unit(sibling) && unit->start + sibling.number > next)
            next = unit->start + sibling.number;
        else
            walk->depth += entry->tag ? entry->has_children : -1;
        if (walk->depth <= 0 || next == unit->end || !dwarf_entry_read(unit, next, entry))
            return false;
    } while (!entry->tag || walk->depth > deepest);
    return true;
}

/* Returns false for a type unit, which has no code, and for a header that is not understood. */
static bool read_header(struct cursor header, struct dwarf_unit *unit)
{
    struct dwarf_encoding *encoding = &unit->encoding;
    encoding->version = cursor_u16(&header);
    uint8_t type = encoding->version >= 5 ? cursor_u8(&header) : DW_UT_compile;
    if (encoding->version >= 5)
        encoding->address_size = cursor_u8(&header);
    unit->abbreviations = cursor_uint(&header, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = cursor_u8(&header);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        unit->split_id = cursor_u64(&header);
    if (type == DW_UT_split_compile) {
        /* Its tables begin right after the headers of their sections. */
        unit->string_offsets_base = encoding->offset_size == 8 ? 16 : 8;
        unit->range_lists_base = encoding->offset_size == 8 ? 20 : 12;
    }
    unit->root = header.position;
    unit->end = header.size;
    bool is_understood = !header.failed && encoding->version >= 2 && encoding->version <= 5 &&
                         (encoding->address_size == 4 || encoding->address_size == 8);
    unit->file->faults->is_damaged |= !is_understood;
    return is_understood && type != DW_UT_type && type != DW_UT_split_type;
}

static void take_if_present(uint64_t *field, struct dwarf_value value)
{
    *field = value.form ? value.number : *field;
}

static bool read_bases(struct dwarf_unit *unit)
{
    struct dwarf_entry root;
    if (!dwarf_entry_read(unit, unit->root, &root))
        return false;
    take_if_present(&unit->string_offsets_base, root.values[ATTRIBUTE_STRING_OFFSETS_BASE]);
    take_if_present(&unit->addresses_base, root.values[ATTRIBUTE_ADDRESSES_BASE]);
    take_if_present(&unit->range_lists_base, root.values[ATTRIBUTE_RANGE_LISTS_BASE]);
    take_if_present(&unit->split_ranges_base, root.values[ATTRIBUTE_SPLIT_RANGES_BASE]);
    take_if_present(&unit->split_id, root.values[ATTRIBUTE_SPLIT_ID]);
    unit->base_address = dwarf_unit_address(unit, root.values[ATTRIBUTE_LOW_PC]);
    return true;
}

void dwarf_file_open(struct dwarf_file *file)
{
    for (struct cursor info = cursor_over(file->sections.of[SECTION_INFO]); cursor_left(&info);) {
        struct dwarf_unit unit = {.file = file, .start = info.position};
        struct cursor header = dwarf_take_contribution(&info, &unit.encoding.offset_size);
        bool is_padding = !header.failed && !cursor_left(&header);
        if (!is_padding && read_header(header, &unit) && read_bases(&unit))
            vector_push(&file->units, unit);
    }
}

void dwarf_file_close(struct dwarf_file *file)
{
    vector_free(&file->units);
    map_free(&file->abbreviations);
}
