#include "capture/elf/elf_probes.h"

#include "formats/probe_pattern.h"
#include "formats/usdt_note.h"

static bool is_no_op(const struct elf_file *file, enum usdt_machine machine, uint64_t address)
{
    static const struct {
        enum usdt_machine machine;
        size_t size;
        const char *bytes;
    } no_ops[] = {{.machine = USDT_X86_64, .size = 1, .bytes = "\x90"},
                  {.machine = USDT_X86_64, .size = 2, .bytes = "\x0f\x1f"},
                  {.machine = USDT_AARCH64, .size = 4, .bytes = "\x1f\x20\x03\xd5"}};
    for (size_t i = 0; i < COUNT_OF(no_ops); i++) {
        AUTO(buffer_free) struct buffer code = {0};
        if (no_ops[i].machine == machine && elf_file_read(file, address, no_ops[i].size, &code) &&
            memcmp(code.data, no_ops[i].bytes, code.size) == 0)
            return true;
    }
    return false;
}

/* Returns 0 unless exactly one variable has the name. Static variables of different source files may share one. */
static uint64_t variable_address(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".symtab", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    uint64_t address = 0;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *found = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || !found || strcmp(found, name) != 0)
            continue;
        if (address)
            return 0;
        address = symbol.st_value;
    }
    return address;
}

static void resolve_variables(const struct elf_file *file, uint64_t probe_address, struct usdt_arguments *arguments)
{
    for (struct usdt_argument *argument = arguments->items; argument < arguments->items + arguments->count;
         argument++) {
        if (argument->location != USDT_MEMORY || !argument->symbol)
            continue;
        uint64_t address = variable_address(file, argument->symbol);
        argument->offset = (int64_t)((uint64_t)argument->offset + address - probe_address);
        argument->location = address ? USDT_MEMORY : USDT_UNREADABLE;
    }
}

/* Returns the file offset of an address, or 0 if it is not in a segment with that permission. */
static uint64_t offset_of(const struct elf_file *file, uint64_t address, unsigned permission)
{
    const GElf_Phdr *segment = elf_file_segment_at_address(file, address);
    return segment && segment->p_flags & permission ? address - segment->p_vaddr + segment->p_offset : 0;
}

void elf_add_probe_sites(const struct elf_file *file, struct arena *arena, probe_sites *sites)
{
    GElf_Ehdr header;
    Elf_Scn *section = elf_file_section(file, ".note.stapsdt", NULL);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf || !gelf_getehdr(file->elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64))
        return;
    enum usdt_machine machine = header.e_machine == EM_X86_64 ? USDT_X86_64 : USDT_AARCH64;
    GElf_Shdr base;
    bool has_base = elf_file_section(file, ".stapsdt.base", &base);
    struct cursor notes = cursor_over((struct bytes){.data = data->d_buf, .size = data->d_size});
    AUTO(map_free) struct map seen = {0};
    for (struct usdt_note note; usdt_note_next(&notes, &note);) {
        /* prelink moves a file without touching its notes. */
        uint64_t shift = has_base && note.base ? base.sh_addr - note.base : 0, address = note.address + shift;
        struct probe_site site = {.probe = probe_name(note.provider, note.name, arena),
                                  .offset = offset_of(file, address, PF_X),
                                  .semaphore_offset =
                                      note.semaphore ? offset_of(file, note.semaphore + shift, PF_W) : 0};
        /* A linker that folds identical functions leaves a note for each. */
        if (!site.offset || !is_no_op(file, machine, address) || map_get(&seen, address, (uintptr_t)site.probe))
            continue;
        map_set(&seen, address, (uintptr_t)site.probe, 1);
        usdt_arguments_parse(note.arguments, machine, arena, &site.arguments);
        resolve_variables(file, address, &site.arguments);
        vector_push(sites, site);
    }
}
