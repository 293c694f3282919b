#include "capture/elf/native_elf.h"

#include "capture/elf/debug_data.h"
#include "capture/elf/elf_frame_rules.h"
#include "capture/elf/elf_go.h"
#include "capture/elf/elf_symbols.h"

struct native_elf {
    struct native_file file;
    struct elf_file *elf;
    struct debug_data *debug; /* This and `go` are opened with the symbols. */
    struct elf_go *go;
    bool has_path;
    struct elf_frame_rules frame_rules;
};

static const struct elf_file *elf_of(const struct native_file *file)
{
    return ((const struct native_elf *)file)->elf;
}

static bool read_bytes(const struct native_file *file, uint64_t address, size_t size, struct buffer *out)
{
    return elf_file_read(elf_of(file), address, size, out);
}

static struct debug_data *open_debug_data(struct native_elf *own, const char *path, const char *root)
{
    if (!own->debug) {
        own->debug = debug_data_new(own->elf, path, root);
        own->go = elf_go_open(own->elf);
    }
    return own->debug;
}

static void add_symbols(struct native_file *file, const char *path, const char *root, symbol_table *functions)
{
    struct native_elf *own = (struct native_elf *)file;
    /* A caller that only looked at the file's own symbols must not keep a later one from its debug files. */
    if (path && !own->has_path && own->debug) {
        debug_data_free(own->debug);
        own->debug = debug_data_new(own->elf, path, root);
    }
    own->has_path |= path != NULL;
    elf_add_symbols(own->elf, functions);
    debug_data_add_functions(open_debug_data(own, path, root), functions);
    if (own->go)
        elf_go_add_functions(own->go, functions);
    file->is_go = own->go;
    file->has_dwarf = debug_data_has_dwarf(own->debug);
}

static void add_variables(struct native_file *file, symbol_table *variables)
{
    struct native_elf *own = (struct native_elf *)file;
    elf_add_variables(own->elf, variables);
    debug_data_add_variables(own->debug, variables);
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

static void keep_debug_files(struct native_file *file, const char *root, struct copy_budget budget)
{
    debug_data_keep_files(((struct native_elf *)file)->debug, root, budget);
}

static bool find_frame_rule(struct native_file *file, uint64_t address, struct arena *arena, struct frame_rule *rule)
{
    struct native_elf *own = (struct native_elf *)file;
    return (own->go && elf_go_frame_rule(own->go, own->elf, address, arena, rule)) ||
           elf_frame_rules_find(&own->frame_rules, own->elf, address, arena, rule);
}

static bool fetch_debug_data(struct native_file *file, struct debug_servers *servers)
{
    return debug_data_fetch(((struct native_elf *)file)->debug, servers);
}

static void add_debug_function(struct native_file *file, uint64_t address, symbol_table *functions)
{
    debug_data_add_function_at(((struct native_elf *)file)->debug, address, functions);
}

static void store_lines_of(struct native_elf *own, struct writer *writer, const struct stored_function *function)
{
    AUTO(line_table_free) struct line_table table = {0};
    AUTO_FREE char *dwarf_problem = debug_data_build_lines(own->debug, function, &table);
    const char *problem = dwarf_problem;
    if (own->go && !table.ranges.count) {
        line_table_free(&table);
        const char *go_problem = elf_go_build_lines(own->go, function, &table);
        problem = table.ranges.count || !problem ? go_problem : problem;
    }
    AUTO(buffer_free) struct buffer encoded = {0};
    if (table.ranges.count)
        line_table_encode(&encoded, &table);
    if (encoded.size >= FRAME_SIZE_LIMIT / 2) {
        encoded.size = 0;
        problem = "a function's table of lines is too large for a recording; split that function";
    }
    if (encoded.size || problem)
        writer_add(writer,
                   &(struct record){
                       .type = RECORD_CODE_LINES,
                       .code_lines = {.code = function->id, .table = buffer_bytes(&encoded), .missing = problem}});
}

static void store_lines(struct native_file *file, struct writer *writer, const stored_functions *functions)
{
    struct native_elf *own = (struct native_elf *)file;
    struct debug_data *debug = open_debug_data(own, NULL, NULL);
    vector_each (function, functions)
        store_lines_of(own, writer, function);
    debug_data_drop_dwarf(debug);
}

static void free_file(struct native_file *file)
{
    struct native_elf *own = (struct native_elf *)file;
    debug_data_free(own->debug);
    elf_go_free(own->go);
    elf_frame_rules_free(&own->frame_rules);
    elf_file_free(own->elf);
    free(own);
}

static const struct native_format format = {.read = read_bytes,
                                            .add_symbols = add_symbols,
                                            .add_imports = add_imports,
                                            .add_unwind_ranges = add_unwind_ranges,
                                            .find_frame_rule = find_frame_rule,
                                            .store_lines = store_lines,
                                            .free = free_file,
                                            .add_variables = add_variables,
                                            .keep_debug_files = keep_debug_files,
                                            .fetch_debug_data = fetch_debug_data,
                                            .add_debug_function = add_debug_function};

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
