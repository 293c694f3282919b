#include "capture/elf/debug_sections.h"

#include "base/cursor.h"
#include "base/text.h"

#include <zlib.h>
#include <zstd.h>

/* These are ELFCOMPRESS_ZLIB and ELFCOMPRESS_ZSTD. Older headers and older libelf lack the second. */
enum { PACKED_BY_ZLIB = 1, PACKED_BY_ZSTD = 2 };

/* No large section shrinks more than this, which is about the most that zlib can do. */
enum { PACKING_RATIO_LIMIT = 1032, LARGE_SIZE = 64 << 20 };

struct named_section {
    Elf_Scn *section;
    GElf_Shdr header;
    const char *name;
};

static bool next_section(const struct elf_file *file, struct named_section *at)
{
    size_t names;
    while (elf_getshdrstrndx(file->elf, &names) == 0 && (at->section = elf_nextscn(file->elf, at->section))) {
        at->name = gelf_getshdr(at->section, &at->header) ? elf_strptr(file->elf, names, at->header.sh_name) : NULL;
        if (at->name && at->header.sh_type != SHT_NOBITS && at->header.sh_size)
            return true;
    }
    return false;
}

/* GNU's older compression turns ".debug_info" into ".zdebug_info". */
static bool has_gnu_packing(const char *name)
{
    return text_starts_with(name, ".zdebug_");
}

static bool is_named(const char *name, const char *stem, const char *suffix)
{
    if (*name != '.')
        return false;
    name += has_gnu_packing(name) ? 2 : 1;
    return text_starts_with(name, stem + 1) && strcmp(name + strlen(stem + 1), suffix) == 0;
}

/* Returns SECTION_COUNT for a section that is of no use. */
static enum dwarf_section section_named(const char *name, enum section_family family)
{
    enum dwarf_section section = 0;
    while (section < SECTION_COUNT && !is_named(name, dwarf_section_name(section),
                                                family == SECTIONS_SPLIT && section != SECTION_CU_INDEX ? ".dwo" : ""))
        section++;
    return section;
}

bool debug_sections_have(const struct elf_file *file, enum dwarf_section section)
{
    for (struct named_section at = {0}; next_section(file, &at);)
        if (section_named(at.name, SECTIONS_LINKED) == section)
            return true;
    return false;
}

static struct bytes unpack(struct debug_sections *sections, uint64_t packing, struct bytes packed, uint64_t size)
{
    /* The file gives the size, so a lack of memory must cost only its lines. */
    uint8_t *block = size && size <= LARGE_SIZE + PACKING_RATIO_LIMIT * packed.size ? malloc(size) : NULL;
    if (!block)
        return (struct bytes){0};
    vector_push(&sections->blocks, block);
    uLongf unpacked = size;
    bool is_whole = packing == PACKED_BY_ZSTD
                        ? ZSTD_decompress(block, size, packed.data, packed.size) == size
                        : packing == PACKED_BY_ZLIB && uncompress(block, &unpacked, packed.data, packed.size) == Z_OK &&
                              unpacked == size;
    return is_whole ? (struct bytes){.data = block, .size = size} : (struct bytes){0};
}

static struct bytes contents_of(struct debug_sections *sections, const struct elf_file *file,
                                const struct named_section *at)
{
    Elf_Data *data = elf_rawdata(at->section, NULL);
    if (!data || !data->d_buf)
        return (struct bytes){0};
    struct cursor raw = cursor_over((struct bytes){.data = data->d_buf, .size = data->d_size});
    if (at->header.sh_flags & SHF_COMPRESSED) {
        size_t word = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
        uint32_t packing = (uint32_t)cursor_uint(&raw, word);
        uint64_t size = cursor_uint(&raw, word);
        cursor_take(&raw, word);
        return unpack(sections, packing, cursor_rest(&raw), size);
    }
    if (has_gnu_packing(at->name) && raw.size > 4 && memcmp(raw.data, "ZLIB", 4) == 0) {
        cursor_take(&raw, 4);
        raw.is_big_endian = true;
        uint64_t size = cursor_u64(&raw);
        return unpack(sections, PACKED_BY_ZLIB, cursor_rest(&raw), size);
    }
    return cursor_rest(&raw);
}

struct debug_sections debug_sections_read(const struct elf_file *file, enum section_family family)
{
    struct debug_sections sections = {0};
    struct buffer units = {0};
    for (struct named_section at = {0}; next_section(file, &at);) {
        enum dwarf_section section = section_named(at.name, family);
        if (section == SECTION_COUNT)
            continue;
        struct bytes contents = contents_of(&sections, file, &at), *kept = &sections.dwarf.of[section];
        if (!contents.size)
            sections.unreadable = dwarf_section_name(section);
        /* In a .dwo file, each type unit may have a section of its own, with the same name. */
        if (section == SECTION_INFO && kept->size) {
            if (!units.size)
                buffer_add(&units, kept->data, kept->size);
            buffer_add(&units, contents.data, contents.size);
            contents = buffer_bytes(&units);
        }
        *kept = contents;
    }
    vector_push(&sections.blocks, units.data);
    return sections;
}

struct bytes debug_sections_read_other(struct debug_sections *sections, const struct elf_file *file, const char *name)
{
    for (struct named_section at = {0}; next_section(file, &at);)
        if (is_named(at.name, name, ""))
            return contents_of(sections, file, &at);
    return (struct bytes){0};
}

void debug_sections_preload(const struct elf_file *file)
{
    for (struct named_section at = {0}; next_section(file, &at);)
        if (section_named(at.name, SECTIONS_LINKED) != SECTION_COUNT ||
            section_named(at.name, SECTIONS_SPLIT) != SECTION_COUNT || is_named(at.name, GNU_SUPPLEMENT_LINK, "") ||
            is_named(at.name, SUPPLEMENT_LINK, ""))
            elf_rawdata(at.section, NULL);
}

struct address_range debug_sections_code_range(const struct elf_file *file)
{
    struct address_range code = {.start = UINT64_MAX};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            code = (struct address_range){.start = MIN(code.start, header.sh_addr),
                                          .end = MAX(code.end, header.sh_addr + header.sh_size)};
    return code;
}

void debug_sections_free(struct debug_sections *sections)
{
    vector_each (block, &sections->blocks)
        free(*block);
    vector_free(&sections->blocks);
    *sections = (struct debug_sections){0};
}
