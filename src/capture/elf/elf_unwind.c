/* libdw splits .eh_frame into entries, but leaves their addresses encoded. See the LSB, "Exception Frames". */
#include "base/cursor.h"
#include "capture/elf/elf_symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    struct cursor data =
        cursor_over((struct bytes){.data = cie->augmentation_data, .size = cie->augmentation_data_size});
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return cursor_u8(&data);
        if (*letter == 'P')
            read_encoded(&data, cursor_u8(&data));
        if (*letter == 'L')
            cursor_u8(&data);
    }
    return DW_EH_PE_absptr;
}

void elf_add_unwind_ranges(const struct elf_file *file, symbol_table *ranges)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".eh_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(file->elf, NULL);
    if (!data || !data->d_buf || !identity)
        return;
    AUTO(map_free) struct map encodings = {0};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next; dwarf_next_cfi(identity, data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            map_set(&encodings, at, 0, address_encoding(&entry.cie) + 1U);
            continue;
        }
        uint8_t encoding = (uint8_t)(map_get(&encodings, entry.fde.CIE_pointer, 0) - 1);
        struct cursor fields =
            cursor_over((struct bytes){.data = entry.fde.start, .size = (size_t)(entry.fde.end - entry.fde.start)});
        uint64_t start = read_encoded(&fields, encoding), size = read_encoded(&fields, encoding);
        if ((encoding & 0x70) == DW_EH_PE_pcrel)
            start += header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
        if (!fields.failed)
            vector_push(ranges, {.start = start, .end = start + size, .is_sized = true});
    }
}
