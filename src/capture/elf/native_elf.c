#include "capture/elf/native_elf.h"

#include "capture/elf/debug_file.h"
#include "capture/elf/dwarf_lines.h"
#include "capture/elf/elf_symbols.h"

struct native_elf {
    struct native_file file;
    struct elf_file *elf, *debug;
};

static const struct elf_file *elf_of(const struct native_file *file)
{
    return ((const struct native_elf *)file)->elf;
}

static bool read_bytes(const struct native_file *file, uint64_t address, size_t size, struct buffer *out)
{
    return elf_file_read(elf_of(file), address, size, out);
}

static void add_symbols(struct native_file *file, const char *path, const char *root, symbol_table *functions)
{
    struct native_elf *own = (struct native_elf *)file;
    if (path && !own->debug)
        own->debug = debug_file_find(own->elf, "", path);
    if (path && !own->debug && root)
        own->debug = debug_file_find(own->elf, root, path);
    if (path && !own->debug)
        own->debug = debug_file_embedded(own->elf);
    elf_add_symbols(own->elf, functions);
    if (own->debug)
        elf_add_symbols(own->debug, functions);
}

static void add_variables(struct native_file *file, symbol_table *variables)
{
    struct native_elf *own = (struct native_elf *)file;
    elf_add_variables(own->elf, variables);
    if (own->debug)
        elf_add_variables(own->debug, variables);
}

static void add_imports(struct native_file *file, struct arena *arena, symbol_table *functions, symbol_table *slots)
{
    elf_add_slots(elf_of(file), functions, slots);
    symbol_table_seal(slots);
    elf_add_plt_entries(elf_of(file), slots, arena, functions);
}

static void add_unwind_ranges(struct native_file *file, symbol_table *ranges)
{
    elf_add_unwind_ranges(elf_of(file), ranges);
}

static void store_lines(struct native_file *file, struct writer *writer, const stored_functions *functions)
{
    const struct native_elf *own = (struct native_elf *)file;
    AUTO_POINTER(dwarf_index_free) struct dwarf_index *index = own->debug ? dwarf_index_new(own->debug) : NULL;
    index = index ? index : dwarf_index_new(own->elf);
    if (!index)
        return;
    vector_each (function, functions)
        dwarf_lines_store(index, writer, function->id, function->start, function->end, function->name);
}

static void free_file(struct native_file *file)
{
    struct native_elf *own = (struct native_elf *)file;
    elf_file_free(own->debug);
    elf_file_free(own->elf);
    free(own);
}

static const struct native_format format = {.read = read_bytes,
                                            .add_symbols = add_symbols,
                                            .add_imports = add_imports,
                                            .add_unwind_ranges = add_unwind_ranges,
                                            .store_lines = store_lines,
                                            .free = free_file,
                                            .add_variables = add_variables};

struct native_file *native_elf_from_fd(int fd)
{
    return native_elf_wrap(elf_file_from_fd(fd));
}

struct native_file *native_elf_wrap(struct elf_file *elf)
{
    if (!elf)
        return NULL;
    struct native_elf *own = memory_zeroed(1, sizeof *own);
    *own = (struct native_elf){.file = {.format = &format,
                                        .isa = elf_file_isa(elf),
                                        .build_id = elf->build_id,
                                        .fd = elf->fd,
                                        .status = elf->status},
                               .elf = elf};
    vector_each (header, &elf->segments)
        vector_push(&own->file.segments, {.address = header->p_vaddr,
                                          .size = header->p_filesz,
                                          .file_offset = header->p_offset,
                                          .is_code = header->p_flags & PF_X});
    return &own->file;
}
