#include "capture/dwarf/dwarf_form.h"

#include <dwarf.h>

int64_t dwarf_read_signed(struct cursor *cursor)
{
    size_t start = cursor->position;
    uint64_t value = cursor_varint(cursor);
    size_t bits = 7 * (cursor->position - start);
    bool is_negative = bits && bits < 64 && value >> (bits - 1) & 1;
    return (int64_t)(is_negative ? value | UINT64_MAX << bits : value);
}

static uint64_t skip(struct cursor *cursor, uint64_t size)
{
    cursor_take(cursor, size);
    return 0;
}

static uint64_t read_number(struct cursor *cursor, struct dwarf_encoding encoding, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
        return 1;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return cursor_u8(cursor);
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return cursor_u16(cursor);
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return cursor_uint(cursor, 3);
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return cursor_u32(cursor);
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return cursor_u64(cursor);
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return cursor_varint(cursor);
    case DW_FORM_sdata:
        return (uint64_t)dwarf_read_signed(cursor);
    case DW_FORM_addr:
        return cursor_uint(cursor, encoding.address_size);
    case DW_FORM_ref_addr:
        return cursor_uint(cursor, encoding.version == 2 ? encoding.address_size : encoding.offset_size);
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return cursor_uint(cursor, encoding.offset_size);
    case DW_FORM_string:
        return (uintptr_t)cursor_string(cursor);
    case DW_FORM_data16:
        return skip(cursor, 16);
    case DW_FORM_block1:
        return skip(cursor, cursor_u8(cursor));
    case DW_FORM_block2:
        return skip(cursor, cursor_u16(cursor));
    case DW_FORM_block4:
        return skip(cursor, cursor_u32(cursor));
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return skip(cursor, cursor_varint(cursor));
    default:
        cursor->failed = true;
        return 0;
    }
}

struct dwarf_value dwarf_read_value(struct cursor *cursor, struct dwarf_encoding encoding, uint64_t form)
{
    if (form == DW_FORM_indirect)
        form = cursor_varint(cursor);
    uint64_t number = read_number(cursor, encoding, form);
    return cursor->failed ? (struct dwarf_value){0} : (struct dwarf_value){.form = (unsigned)form, .number = number};
}

struct cursor dwarf_take_contribution(struct cursor *section, uint8_t *offset_size)
{
    uint64_t length = cursor_u32(section);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_u64(section);
    struct cursor contribution = *section;
    cursor_take(section, length);
    contribution.size = section->position;
    contribution.failed = section->failed;
    return contribution;
}
