/* Section headers are not loaded, so the few that the rest of capture needs are made up from the program headers. */
#include "capture/elf/memory_image.h"

#include "base/cursor.h"

#include <dwarf.h>

enum { IMAGE_SIZE_LIMIT = 256 << 20, HEADER_LIMIT = 64, PAGE = 4096, HEADER_SEARCH_PAGES = 4 };

static const char section_names[] = "\0.text\0.dynstr\0.dynsym\0.eh_frame\0.shstrtab\0.note";
enum { NAME_TEXT = 1, NAME_STRINGS = 7, NAME_SYMBOLS = 15, NAME_UNWIND = 23, NAME_NAMES = 33, NAME_NOTE = 43 };

struct image {
    memory_reader *read_memory;
    Elf64_Ehdr header;
    Elf64_Phdr segments[HEADER_LIMIT];
    uint64_t bias;
    struct buffer file;
    VECTOR(Elf64_Shdr) sections;
};

/* The file's start is mapped at its offset before the code, or a few pages earlier where the linker left a gap. */
static bool read_headers(struct image *image, const struct mapping_event *mapping)
{
    Elf64_Ehdr *header = &image->header;
    for (uint64_t gap = 0; gap < HEADER_SEARCH_PAGES; gap++) {
        uint64_t base = mapping->address - mapping->file_offset - gap * PAGE;
        if (!image->read_memory(mapping->pid, base, header, sizeof *header) ||
            memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
            continue;
        if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phnum > HEADER_LIMIT ||
            !image->read_memory(mapping->pid, base + header->e_phoff, image->segments,
                                header->e_phnum * sizeof(Elf64_Phdr)))
            return false;
        for (const Elf64_Phdr *segment = image->segments; segment < image->segments + header->e_phnum; segment++)
            if (segment->p_type == PT_LOAD && segment->p_offset == 0)
                image->bias = base - segment->p_vaddr;
        /* These headers are another file's, unless they put the code where it is. */
        for (const Elf64_Phdr *segment = image->segments; segment < image->segments + header->e_phnum; segment++)
            if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
                image->bias + segment->p_vaddr - segment->p_offset == mapping->address - mapping->file_offset)
                return true;
    }
    return false;
}

static bool read_segments(struct image *image, uint32_t pid)
{
    for (const Elf64_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !segment->p_filesz)
            continue;
        if (segment->p_offset > IMAGE_SIZE_LIMIT || segment->p_filesz > IMAGE_SIZE_LIMIT)
            return false;
        size_t end = (segment->p_offset + segment->p_filesz + 7) / 8 * 8, more = end - MIN(end, image->file.size);
        memset(buffer_reserve(&image->file, more), 0, more);
        image->file.size += more;
        if (!image->read_memory(pid, image->bias + segment->p_vaddr, image->file.data + segment->p_offset,
                                segment->p_filesz))
            return false;
    }
    return image->file.size >= sizeof image->header;
}

/* Returns the bytes from an address to the end of its segment. */
static struct bytes contents_at(const struct image *image, uint64_t address)
{
    for (const Elf64_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum; segment++) {
        uint64_t into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && into < segment->p_filesz)
            return (struct bytes){.data = image->file.data + segment->p_offset + into,
                                  .size = segment->p_filesz - into};
    }
    return (struct bytes){0};
}

static Elf64_Shdr *add_section(struct image *image, uint32_t name, uint32_t type, uint64_t address, uint64_t size)
{
    struct bytes contents = contents_at(image, address);
    vector_push(&image->sections, {.sh_name = name,
                                   .sh_type = type,
                                   .sh_flags = SHF_ALLOC,
                                   .sh_addr = address,
                                   .sh_addralign = 1,
                                   .sh_offset = contents.size ? (uint64_t)(contents.data - image->file.data) : 0,
                                   .sh_size = MIN(size, contents.size)});
    return vector_last(&image->sections);
}

/* The symbols' count is not stored, but some other table follows them directly. */
static void add_symbols(struct image *image, const Elf64_Phdr *dynamic, uint32_t text_section)
{
    uint64_t symbols = 0, strings = 0, end = UINT64_MAX;
    for (int pass = 0; pass < 2; pass++) {
        struct cursor entries = cursor_over(contents_at(image, dynamic->p_vaddr));
        for (uint64_t tag; (tag = cursor_u64(&entries)) != DT_NULL;) {
            uint64_t address = cursor_u64(&entries);
            address -= address >= image->bias ? image->bias : 0; /* glibc relocates these, and musl does not. */
            symbols = tag == DT_SYMTAB ? address : symbols;
            strings = tag == DT_STRTAB ? address : strings;
            bool is_table =
                tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_VERSYM || tag == DT_RELA;
            end = pass && is_table && address > symbols ? MIN(end, address) : end;
        }
    }
    if (!symbols || !strings || end == UINT64_MAX)
        return;
    uint32_t string_section = (uint32_t)image->sections.count;
    add_section(image, NAME_STRINGS, SHT_STRTAB, strings, UINT64_MAX);
    Elf64_Shdr *table = add_section(image, NAME_SYMBOLS, SHT_DYNSYM, symbols, end - symbols);
    table->sh_link = string_section;
    table->sh_entsize = sizeof(Elf64_Sym);
    table->sh_size -= table->sh_size % sizeof(Elf64_Sym);
    for (uint64_t at = table->sh_offset; at < table->sh_offset + table->sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, image->file.data + at, sizeof symbol);
        symbol.st_shndx = symbol.st_shndx && symbol.st_size ? (uint16_t)text_section : SHN_UNDEF;
        memcpy(image->file.data + at, &symbol, sizeof symbol);
    }
}

static void add_unwind_tables(struct image *image, const Elf64_Phdr *index)
{
    struct cursor cursor = cursor_over(contents_at(image, index->p_vaddr));
    uint8_t version = cursor_u8(&cursor), encoding = cursor_u8(&cursor);
    cursor_u16(&cursor);
    uint64_t address = index->p_vaddr + 4 + (uint64_t)(int32_t)cursor_u32(&cursor);
    if (version == 1 && encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        add_section(image, NAME_UNWIND, SHT_PROGBITS, address, UINT64_MAX);
}

static void add_sections(struct image *image)
{
    vector_push(&image->sections, {0});
    add_section(image, NAME_TEXT, SHT_PROGBITS, 0, 0)->sh_flags |= SHF_EXECINSTR;
    for (const Elf64_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum; segment++) {
        if (segment->p_type == PT_DYNAMIC)
            add_symbols(image, segment, 1);
        if (segment->p_type == PT_NOTE)
            add_section(image, NAME_NOTE, SHT_NOTE, segment->p_vaddr, segment->p_filesz)->sh_addralign =
                segment->p_align;
        if (segment->p_type == PT_GNU_EH_FRAME)
            add_unwind_tables(image, segment);
    }
    image->header.e_shoff = image->file.size;
    image->header.e_shentsize = sizeof(Elf64_Shdr);
    image->header.e_shstrndx = (uint16_t)image->sections.count;
    image->header.e_shnum = (uint16_t)(image->sections.count + 1);
    vector_push(&image->sections, {.sh_name = NAME_NAMES,
                                   .sh_type = SHT_STRTAB,
                                   .sh_size = sizeof section_names,
                                   .sh_offset = image->file.size + image->header.e_shnum * sizeof(Elf64_Shdr)});
    memcpy(image->file.data, &image->header, sizeof image->header);
    buffer_add(&image->file, image->sections.items, image->sections.count * sizeof(Elf64_Shdr));
    buffer_add(&image->file, section_names, sizeof section_names);
}

struct elf_file *memory_image_read(const struct mapping_event *mapping, memory_reader *read_memory)
{
    struct image image = {.read_memory = read_memory};
    struct elf_file *file = NULL;
    if (read_headers(&image, mapping) && read_segments(&image, mapping->pid)) {
        add_sections(&image);
        file = elf_file_from_bytes(buffer_bytes(&image.file));
    }
    buffer_free(&image.file);
    vector_free(&image.sections);
    return file;
}
