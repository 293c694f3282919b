#include "capture/elf/elf_symbols.h"

static void add_section_symbols(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, symbol_table *functions)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    GElf_Shdr home = {0};
    size_t home_index = 0;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_shndx >= SHN_LORESERVE)
            continue;
        if (symbol.st_shndx != home_index && !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
            continue;
        home_index = symbol.st_shndx;
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        /* "$x" and ".L1" are an assembler's markers. */
        if (!(home.sh_flags & SHF_EXECINSTR) || !name || !*name || *name == '$' || strncmp(name, ".L", 2) == 0)
            continue;
        uint64_t end = symbol.st_size ? symbol.st_value + symbol.st_size : home.sh_addr + home.sh_size;
        /* A debug file's "free@@GLIBC_2.2.5" loses to the plain "free" of .dynsym. */
        vector_push(functions, {.start = symbol.st_value,
                                .end = end,
                                .name = name,
                                .is_sized = symbol.st_size > 0,
                                .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
}

void elf_add_symbols(const struct elf_file *file, symbol_table *functions)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_section_symbols(file->elf, section, &header, functions);
}

void elf_add_variables(const struct elf_file *file, symbol_table *variables)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        bool has_symbols =
            gelf_getshdr(section, &header) && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM);
        Elf_Data *data = has_symbols ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            bool is_variable = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size &&
                               symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
            const char *name = is_variable ? elf_strptr(file->elf, header.sh_link, symbol.st_name) : NULL;
            if (name && *name)
                vector_push(variables, {.start = symbol.st_value,
                                        .end = symbol.st_value + symbol.st_size,
                                        .name = name,
                                        .is_sized = true,
                                        .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
        }
    }
}

static const char *slot_name(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation,
                             const symbol_table *functions)
{
    if (!GELF_R_SYM(relocation->r_info)) {
        const struct symbol *local = symbol_table_find(functions, (uint64_t)relocation->r_addend);
        return local && local->start == (uint64_t)relocation->r_addend ? local->name : NULL;
    }
    Elf_Scn *symbols = elf_getscn(elf, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(symbols, &header) ||
        !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

void elf_add_slots(const struct elf_file *file, const symbol_table *functions, symbol_table *slots)
{
    /*
     * Only the global offset table counts. The program may change any other pointer, so its first value says nothing.
     */
    GElf_Shdr got, lazy_got, header;
    if (!elf_file_section(file, ".got", &got))
        got.sh_size = 0;
    if (!elf_file_section(file, ".got.plt", &lazy_got))
        lazy_got.sh_size = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        bool applies = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC;
        Elf_Data *data = applies ? elf_getdata(section, NULL) : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
            uint64_t slot = relocation.r_offset;
            if (slot - got.sh_addr >= got.sh_size && slot - lazy_got.sh_addr >= lazy_got.sh_size)
                continue;
            const char *name = slot_name(file->elf, &header, &relocation, functions);
            if (name && *name)
                vector_push(slots, {.start = slot, .end = slot + 8, .name = name, .is_sized = true});
        }
    }
}

static const char *slot_jumped_through(const struct isa *isa, struct bytes entry, uint64_t address,
                                       const symbol_table *slots)
{
    for (size_t at = 0; at < entry.size;) {
        struct bytes rest = {.data = entry.data + at, .size = entry.size - at};
        struct instruction instruction = isa->decode(rest, address + at);
        if (instruction.flow == FLOW_JUMP) {
            struct bytes previous = {.data = entry.data, .size = isa->lookback > 1 ? at : 0};
            const struct symbol *slot = symbol_table_find(slots, isa->indirect_target(previous, rest, address + at));
            return slot ? slot->name : NULL;
        }
        at += instruction.length;
    }
    return NULL;
}

struct plt {
    const struct isa *isa;
    struct bytes code;
    uint64_t address;
    const symbol_table *slots;
    struct arena *arena;
    symbol_table *functions;
};

static void add_plt_entry(const struct plt *plt, size_t start, size_t end)
{
    struct bytes entry = {.data = plt->code.data + start, .size = end - start};
    const char *name = slot_jumped_through(plt->isa, entry, plt->address + start, plt->slots);
    vector_push(plt->functions, {.start = plt->address + start,
                                 .end = plt->address + end,
                                 .name = name ? arena_format(plt->arena, "%s@plt", name) : NULL,
                                 .is_sized = true});
}

static void add_x86_plt_entries(const struct plt *plt, uint64_t entry_size)
{
    /* Linkers leave the entry size at 0 in static programs, whose entries are a jump and a two-byte nop. */
    size_t step = entry_size == 8 || memcmp(plt->code.data + 6, "\x66\x90", 2) == 0 ? 8 : 16;
    for (size_t at = 0; at + step <= plt->code.size; at += step)
        add_plt_entry(plt, at, at + step);
}

/* Branch protection changes the entries' size, but each ends with its jump and then padding. */
static void add_aarch64_plt_entries(const struct plt *plt)
{
    size_t start = 0, at = 0;
    for (bool has_jumped = false; at < plt->code.size;) {
        struct instruction next = plt->isa->decode(
            (struct bytes){.data = plt->code.data + at, .size = plt->code.size - at}, plt->address + at);
        if (has_jumped && !next.is_padding) {
            add_plt_entry(plt, start, at);
            start = at;
        }
        has_jumped = next.flow == FLOW_JUMP || (has_jumped && next.is_padding);
        at += next.length;
    }
    add_plt_entry(plt, start, at);
}

void elf_add_plt_entries(const struct elf_file *file, const symbol_table *slots, struct arena *arena,
                         symbol_table *functions)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    const struct isa *isa = elf_file_isa(file);
    for (size_t i = 0; isa && i < COUNT_OF(names); i++) {
        GElf_Shdr header;
        Elf_Data *data = elf_getdata(elf_file_section(file, names[i], &header), NULL);
        if (!data || !data->d_buf || data->d_size < 8)
            continue;
        struct plt plt = {.isa = isa,
                          .code = {.data = data->d_buf, .size = data->d_size},
                          .address = header.sh_addr,
                          .slots = slots,
                          .arena = arena,
                          .functions = functions};
        if (isa == isa_find("x86_64"))
            add_x86_plt_entries(&plt, header.sh_entsize);
        else
            add_aarch64_plt_entries(&plt);
    }
}
