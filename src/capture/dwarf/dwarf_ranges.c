#include "capture/dwarf/dwarf_ranges.h"

#include <dwarf.h>

struct range_reader {
    const struct dwarf_unit *unit;
    struct address_range code;
    uint64_t value;
    dwarf_spans *spans;
};

static void add_range(const struct range_reader *reader, uint64_t start, uint64_t end)
{
    if (start < end && address_range_holds(reader->code, start))
        vector_push(reader->spans, {.range = {.start = start, .end = end}, .value = reader->value});
}

static const struct dwarf_unit *linked_unit(const struct dwarf_unit *unit)
{
    return unit->skeleton ? unit->skeleton : unit;
}

static void read_old_list(const struct range_reader *reader, uint64_t offset)
{
    const struct dwarf_unit *unit = reader->unit, *linked = linked_unit(unit);
    uint8_t size = unit->encoding.address_size;
    uint64_t base = linked->base_address, selects_base = UINT64_MAX >> (64 - 8 * size);
    struct cursor list =
        dwarf_file_cursor(linked->file, SECTION_RANGES, offset + (unit->skeleton ? linked->split_ranges_base : 0));
    for (uint64_t start = 1, end = 1; start || end;) {
        start = cursor_uint(&list, size);
        end = cursor_uint(&list, size);
        if (start == selects_base)
            base = end;
        else
            add_range(reader, base + start, base + end);
    }
    unit->file->faults->is_damaged |= list.failed;
}

static uint64_t read_address(const struct dwarf_unit *unit, struct cursor *list, unsigned form)
{
    return dwarf_unit_address(unit, dwarf_read_value(list, unit->encoding, form));
}

static struct cursor find_list(const struct dwarf_unit *unit, struct dwarf_value where)
{
    /* Before version 11, gcc left a split unit's lists in the linked file. */
    const struct dwarf_unit *owner = unit->file->sections.of[SECTION_RNGLISTS].size ? unit : linked_unit(unit);
    if (where.form == DW_FORM_rnglistx) {
        uint8_t size = owner->encoding.offset_size;
        struct cursor slot =
            dwarf_file_cursor(owner->file, SECTION_RNGLISTS, owner->range_lists_base + where.number * size);
        where.number = owner->range_lists_base + cursor_uint(&slot, size);
        if (slot.failed)
            return slot;
    }
    return dwarf_file_cursor(owner->file, SECTION_RNGLISTS, where.number);
}

static void read_list(const struct range_reader *reader, struct dwarf_value where)
{
    const struct dwarf_unit *unit = reader->unit;
    struct cursor list = find_list(unit, where);
    uint64_t base = linked_unit(unit)->base_address;
    bool base_was_dropped = false;
    for (uint8_t kind; (kind = cursor_u8(&list)) != DW_RLE_end_of_list;) {
        unsigned form = kind < DW_RLE_offset_pair ? DW_FORM_addrx : DW_FORM_addr;
        uint64_t start = kind == DW_RLE_offset_pair ? cursor_varint(&list) : read_address(unit, &list, form);
        if (kind == DW_RLE_base_addressx || kind == DW_RLE_base_address) {
            base = start;
            base_was_dropped = !address_range_holds(reader->code, base);
        } else if (kind == DW_RLE_offset_pair) {
            uint64_t end = cursor_varint(&list);
            if (!base_was_dropped)
                add_range(reader, base + start, base + end);
        } else if (kind == DW_RLE_startx_endx || kind == DW_RLE_start_end) {
            add_range(reader, start, read_address(unit, &list, form));
        } else if (kind == DW_RLE_startx_length || kind == DW_RLE_start_length) {
            add_range(reader, start, start + cursor_varint(&list));
        } else {
            list.failed = true;
        }
    }
    unit->file->faults->is_damaged |= list.failed;
}

static bool is_address(unsigned form)
{
    return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

void dwarf_ranges_add(const struct dwarf_entry *entry, struct address_range code, uint64_t value, dwarf_spans *spans)
{
    const struct range_reader reader = {.unit = entry->unit, .code = code, .value = value, .spans = spans};
    struct dwarf_value ranges = entry->values[ATTRIBUTE_RANGES], high = entry->values[ATTRIBUTE_HIGH_PC];
    if (ranges.form && entry->unit->encoding.version >= 5) {
        read_list(&reader, ranges);
    } else if (ranges.form) {
        read_old_list(&reader, ranges.number);
    } else if (high.form) {
        uint64_t start = dwarf_unit_address(entry->unit, entry->values[ATTRIBUTE_LOW_PC]);
        add_range(&reader, start, is_address(high.form) ? dwarf_unit_address(entry->unit, high) : start + high.number);
    }
}
