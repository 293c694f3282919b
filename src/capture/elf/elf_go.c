/*
 * The table's section has several names, and an external linker may merge it into another. So it is found as the
 * runtime finds it, through the record of the module.
 */
#include "capture/elf/elf_go.h"

#include "capture/elf/debug_sections.h"
#include "capture/go/go_lines.h"

#define UNREADABLE_TABLE "; build it without -ldflags=-s and -w, and do not strip it"

enum { DATA_SIZE_LIMIT = 1 << 30 };

struct elf_go {
    struct go_table table;
    enum go_opening opening;
    bool has_tree_base;
    uint64_t tree_base;
};

static bool read_file(const void *file, uint64_t address, size_t size, struct buffer *out)
{
    return elf_file_read(file, address, size, out);
}

/* llvm-strip garbles the names of sections in programs of Go 1.19, so a note is told by its owner. */
static bool has_go_note(const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        Elf_Data *data =
            gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
        GElf_Nhdr note;
        for (size_t at = 0, owner, contents; data && (at = gelf_getnote(data, at, &note, &owner, &contents));)
            if (note.n_namesz >= sizeof "Go" && memcmp((const char *)data->d_buf + owner, "Go", sizeof "Go") == 0)
                return true;
    }
    return false;
}

static bool has_go_sections(const struct elf_file *file)
{
    static const char *const names[] = {".gopclntab", ".data.rel.ro.gopclntab", ".go.buildinfo"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (elf_file_section(file, names[i], NULL))
            return true;
    return false;
}

/* Returns what the loader would store if the file lay at its own addresses, or 0 if that depends on other files. */
static uint64_t relocated_value(Elf_Data *symbols, const GElf_Rela *relocation)
{
    GElf_Sym symbol = {0};
    int number = (int)GELF_R_SYM(relocation->r_info);
    if (number && (!gelf_getsym(symbols, number, &symbol) || symbol.st_shndx == SHN_UNDEF))
        return 0;
    return symbol.st_value + (uint64_t)relocation->r_addend;
}

/* In position-independent code, some linkers leave the pointers at zero, and only relocations have their values. */
static void relocate(const struct elf_file *file, uint64_t address, struct buffer *data)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *list = elf_getdata(section, NULL),
                 *symbols = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
        GElf_Rela relocation;
        for (int i = 0; list && gelf_getrela(list, i, &relocation); i++) {
            uint64_t offset = relocation.r_offset - address, value = relocated_value(symbols, &relocation);
            if (value && offset < data->size && data->size - offset >= sizeof value)
                memcpy(data->data + offset, &value, sizeof value);
        }
    }
}

static bool find_module(const struct elf_file *file, struct go_reader reader, struct go_module *module)
{
    size_t word_size = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
    vector_each (segment, &file->segments) {
        uint64_t skipped = -segment->p_vaddr % word_size, address = segment->p_vaddr + skipped;
        AUTO(buffer_free) struct buffer data = {0};
        if (!(segment->p_flags & PF_W) || segment->p_filesz - skipped > DATA_SIZE_LIMIT ||
            !elf_file_read(file, address, segment->p_filesz - skipped, &data))
            continue;
        relocate(file, address, &data);
        if (go_module_find(buffer_bytes(&data), word_size, reader, module))
            return true;
    }
    return false;
}

struct elf_go *elf_go_open(const struct elf_file *file)
{
    /* A file that lost the headers of its sections, or was read from memory, may be Go's without saying so. */
    bool says_so = has_go_sections(file) || has_go_note(file);
    if (!says_so && debug_sections_code_range(file).end)
        return NULL;
    const struct go_reader reader = {.read = read_file, .context = file};
    struct go_module module;
    bool has_module = find_module(file, reader, &module);
    if (!says_so && !has_module)
        return NULL;
    struct elf_go *go = memory_zeroed(1, sizeof *go);
    go->opening = has_module ? go_table_open(&go->table, &module, reader) : GO_UNKNOWN_VERSION;
    return go;
}

void elf_go_add_functions(const struct elf_go *go, symbol_table *functions)
{
    AUTO(map_free) struct map named = {0};
    vector_each (symbol, functions)
        if (symbol->is_sized)
            map_set(&named, symbol->start, 0, 1);
    struct go_function function;
    for (uint64_t number = 0; number < go->table.function_count; number++)
        if (go_table_function(&go->table, number, &function) && !map_get(&named, function.start, 0))
            vector_push(functions,
                        {.start = function.start, .end = function.end, .name = function.name, .is_sized = true});
}

const char *elf_go_build_lines(struct elf_go *go, const struct stored_function *function, struct line_table *table)
{
    if (go->opening == GO_UNKNOWN_VERSION)
        return "its Go is older than 1.18, or too new for hotasm to read its own table of lines" UNREADABLE_TABLE;
    if (go->opening == GO_OPENED && !go->has_tree_base) {
        go->has_tree_base = true;
        go->tree_base = go_lines_find_tree_base(&go->table);
    }
    if (go->opening == GO_OPENED &&
        go_lines_build(&go->table, go->tree_base, function->start, function->end, function->name, table))
        return NULL;
    return "Go's own table of lines in it is damaged, or laid out in a way that hotasm does not know" UNREADABLE_TABLE;
}

void elf_go_free(struct elf_go *go)
{
    if (go)
        go_table_free(&go->table);
    free(go);
}
