#include "capture/dwarf/dwarf_package.h"

#include "base/cursor.h"

enum { COLUMN_INFO = 1, COLUMN_ABBREV = 3, COLUMN_STR_OFFSETS = 6, COLUMN_RNGLISTS = 8, COLUMN_LIMIT = 64 };

/* Rows count from 1, and 0 means that there is none. */
static uint64_t find_row(struct bytes ids, struct bytes rows, uint64_t slot_count, uint64_t id)
{
    uint64_t mask = slot_count - 1, step = (id >> 32 & mask) | 1;
    for (uint64_t tried = 0, slot = id & mask; tried < slot_count; tried++, slot = (slot + step) & mask) {
        uint64_t row = bytes_item(rows, slot, 4);
        if (!row || bytes_item(ids, slot, 8) == id)
            return row;
    }
    return 0;
}

static enum dwarf_section section_of(uint64_t column, uint16_t version)
{
    switch (column) {
    case COLUMN_INFO:
        return SECTION_INFO;
    case COLUMN_ABBREV:
        return SECTION_ABBREV;
    case COLUMN_STR_OFFSETS:
        return SECTION_STR_OFFSETS;
    case COLUMN_RNGLISTS:
        return version >= 5 ? SECTION_RNGLISTS : SECTION_COUNT;
    default:
        return SECTION_COUNT;
    }
}

bool dwarf_package_narrow(struct dwarf_sections *sections, uint64_t split_id)
{
    struct cursor index = cursor_over(sections->of[SECTION_CU_INDEX]);
    uint16_t version = (uint16_t)cursor_u32(&index);
    uint64_t column_count = cursor_u32(&index), row_count = cursor_u32(&index), slot_count = cursor_u32(&index);
    if ((version != 2 && version != 5) || column_count > COLUMN_LIMIT)
        return false;
    struct bytes ids = cursor_take(&index, 8 * slot_count), rows = cursor_take(&index, 4 * slot_count);
    struct bytes columns = cursor_take(&index, 4 * column_count);
    struct bytes offsets = cursor_take(&index, 4 * column_count * row_count);
    struct bytes sizes = cursor_take(&index, 4 * column_count * row_count);
    uint64_t row = index.failed ? 0 : find_row(ids, rows, slot_count, split_id);
    if (!row || row > row_count)
        return false;
    struct dwarf_sections narrowed = {.of = {[SECTION_STR] = sections->of[SECTION_STR]}};
    for (uint64_t i = 0, cell = (row - 1) * column_count; i < column_count; i++, cell++) {
        enum dwarf_section section = section_of(bytes_item(columns, i, 4), version);
        if (section == SECTION_COUNT)
            continue;
        struct cursor whole = cursor_over(sections->of[section]);
        cursor_take(&whole, bytes_item(offsets, cell, 4));
        narrowed.of[section] = cursor_take(&whole, bytes_item(sizes, cell, 4));
    }
    *sections = narrowed;
    return true;
}
