#include "capture/native/module.h"

#include "base/file.h"
#include "base/range_map.h"
#include "capture/code/code_bytes.h"
#include "recording/references.h"

#include <inttypes.h>

enum { PAGE = 4096, THUNK_SIZE_LIMIT = 16, ZEROED_DATA_LIMIT = 1 << 30 };

struct module {
    uint64_t id;
    char *path, *problem;
    struct native_file *file;
    const struct isa *isa;
    bool has_module_record, has_symbols, has_unwind_ranges, has_variables;
    symbol_table functions, slots, unwind_ranges, variables;
    struct arena arena;
    struct map demangled;
    struct range_map stored_offsets;
    stored_functions stored;
};

struct module *module_new(uint64_t id, const char *path, struct native_file *file, const char *problem)
{
    struct module *module = memory_zeroed(1, sizeof *module);
    *module = (struct module){.id = id, .path = string_copy(path), .file = file, .isa = file ? file->isa : NULL};
    module->problem = file ? NULL : string_copy(problem);
    return module;
}

uint64_t module_id(const struct module *module)
{
    return module->id;
}

const struct native_file *module_file(const struct module *module)
{
    return module->file;
}

bool module_is_readable(const struct module *module)
{
    return module->file && !native_file_has_changed(module->file);
}

static const symbol_table *unwind_ranges(struct module *module)
{
    if (!module->has_unwind_ranges) {
        module->has_unwind_ranges = true;
        module->file->format->add_unwind_ranges(module->file, &module->unwind_ranges);
        symbol_table_seal(&module->unwind_ranges);
    }
    return &module->unwind_ranges;
}

/* The vdso exports bare jumps to functions that have no symbols. Those functions get the names of the jumps. */
static void name_thunk_targets(struct module *module)
{
    AUTO(vector_free) symbol_table targets = {0};
    vector_each (symbol, &module->functions) {
        AUTO(buffer_free) struct buffer bytes = {0};
        uint64_t size = symbol->end - symbol->start;
        if (size > THUNK_SIZE_LIMIT || !module->file->format->read(module->file, symbol->start, size, &bytes))
            continue;
        struct instruction first = module->isa->decode(buffer_bytes(&bytes), symbol->start);
        const struct symbol *target = symbol_table_find(unwind_ranges(module), first.target);
        if (first.flow == FLOW_JUMP && target && !symbol_table_find(&module->functions, first.target))
            vector_push(&targets, {.start = target->start, .end = target->end, .name = symbol->name, .is_sized = true});
    }
    vector_each (target, &targets)
        vector_push(&module->functions, *target);
}

static void load_symbols(struct module *module, const char *root)
{
    if (module->has_symbols)
        return;
    module->has_symbols = true;
    module->file->format->add_symbols(module->file, module->path, root, &module->functions);
    symbol_table_seal(&module->functions);
    module->file->format->add_imports(module->file, &module->arena, &module->functions, &module->slots);
    symbol_table_seal(&module->functions);
    if (module->isa && strcmp(module->path, "[vdso]") == 0)
        name_thunk_targets(module);
    symbol_table_seal(&module->functions);
}

static struct method_name name_of(struct module *module, const char *symbol)
{
    const struct method_name *known = map_get_pointer(&module->demangled, (uintptr_t)symbol, 0);
    if (known)
        return *known;
    struct method_name name = demangle(&module->arena, symbol);
    map_set_pointer(&module->demangled, (uintptr_t)symbol, 0, arena_copy(&module->arena, &name, sizeof name));
    return name;
}

static void name_variable(struct module *module, uint64_t address, struct buffer *out)
{
    /* Most addresses that a scan offers are no addresses at all. Zeroed data follows what the file holds. */
    const struct segment *last = module->file->segments.count ? vector_last(&module->file->segments) : NULL;
    if (!last || address > last->address + last->size + ZEROED_DATA_LIMIT || !module->file->format->add_variables)
        return;
    if (!module->has_variables) {
        module->has_variables = true;
        module->file->format->add_variables(module->file, &module->variables);
        symbol_table_seal(&module->variables);
    }
    const struct symbol *variable = symbol_table_find(&module->variables, address);
    if (variable) {
        buffer_add_byte(out, VARIABLE_MARK);
        name_with_offset(out, name_of(module, variable->name).name, address - variable->start);
    }
}

static void name_address(void *context, uint64_t address, struct buffer *out)
{
    struct module *module = context;
    const struct segment *segment = native_file_segment_at_address(module->file, address);
    const struct symbol *symbol = segment ? symbol_table_find(&module->functions, address) : NULL;
    symbol = symbol || !segment ? symbol : symbol_table_find(&module->slots, address);
    if (symbol && symbol->name)
        name_with_offset(out, name_of(module, symbol->name).name, address - symbol->start);
    else if (segment && segment->is_code)
        buffer_printf(out, "%s+0x%" PRIx64, path_base(module->path), address);
    else
        name_variable(module, address, out);
}

void module_name_offset(struct module *module, uint64_t file_offset, struct buffer *out)
{
    const struct segment *segment = module->file ? native_file_segment_at_offset(module->file, file_offset) : NULL;
    if (!segment)
        return;
    load_symbols(module, NULL);
    name_address(module, file_offset - segment->file_offset + segment->address, out);
}

/* Finds a function's bounds by its symbol, or else by the unwind tables, or else takes the page. */
static struct symbol function_at(struct module *module, const struct segment *segment, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&module->functions, address);
    struct symbol function = {.start = address / PAGE * PAGE, .end = address / PAGE * PAGE + PAGE};
    if (symbol && symbol->is_sized) {
        function = *symbol;
    } else {
        const struct symbol *unwound = symbol_table_find(unwind_ranges(module), address);
        if (unwound)
            function = *unwound;
        else if (symbol)
            function = *symbol;
        if (!unwound)
            symbol_table_clip_to_gap(unwind_ranges(module), address, &function.start, &function.end);
        if (!symbol)
            symbol_table_clip_to_gap(&module->functions, address, &function.start, &function.end);
        /* A symbol without a size must not claim the nameless functions that follow it. */
        function.name = symbol && function.start <= symbol->start ? symbol->name : NULL;
        function.start = symbol ? MAX(function.start, symbol->start) : function.start;
        function.end = symbol ? MIN(function.end, symbol->end) : function.end;
    }
    function.start = MAX(function.start, segment->address);
    function.end = MIN(function.end, segment->address + segment->size);
    if (function.end - function.start > CODE_SIZE_LIMIT) {
        function.start += (address - function.start) / CODE_SIZE_LIMIT * CODE_SIZE_LIMIT;
        function.end = MIN(function.end, function.start + CODE_SIZE_LIMIT);
    }
    return function;
}

static void store_module_record(struct module *module, struct writer *writer)
{
    struct bytes build_id = module->file ? module->file->build_id : (struct bytes){0};
    writer_add(
        writer,
        &(struct record){
            .type = RECORD_MODULE,
            .module = {.id = module->id, .path = module->path, .build_id = build_id, .problem = module->problem}});
    module->has_module_record = true;
}

static void store_bytes(struct module *module, struct writer *writer, const struct code_record *code)
{
    AUTO(buffer_free) struct buffer bytes = {0};
    if (!module->isa)
        code_bytes_store_missing(writer, code->id, "it is not 64-bit code of an architecture that hotasm decodes");
    else if (!module->file->format->read(module->file, code->address, code->size, &bytes))
        code_bytes_store_missing(writer, code->id, "its file is shorter than its headers say");
    else
        code_bytes_store(writer, module->isa, code, buffer_bytes(&bytes),
                         (struct address_namer){.name = name_address, .context = module});
}

bool module_has_stored(const struct module *module, uint64_t file_offset)
{
    return module->problem ? module->has_module_record : range_map_at(&module->stored_offsets, file_offset) != NULL;
}

void module_store_function(struct module *module, struct writer *writer, uint64_t file_offset, const char *root)
{
    if (!module->problem && native_file_has_changed(module->file)) {
        module->problem = string_copy("the file was overwritten while hotasm was reading it; install a new version "
                                      "under another name, or with mv");
        module->has_module_record = false;
    }
    if (!module->has_module_record)
        store_module_record(module, writer);
    const struct segment *segment = module->problem ? NULL : native_file_segment_at_offset(module->file, file_offset);
    if (!segment)
        return;
    load_symbols(module, root);
    struct symbol function = function_at(module, segment, file_offset - segment->file_offset + segment->address);
    struct method_name name = {0};
    if (function.name)
        name = name_of(module, function.name);
    else
        name.name = arena_format(&module->arena, "%s+0x%" PRIx64, path_base(module->path), function.start);
    struct record record = {.type = RECORD_CODE,
                            .code = {
                                .id = writer_new_code_id(writer),
                                .name = name.name,
                                .signature = name.signature,
                                .address = function.start,
                                .size = function.end - function.start,
                                .module = module->id,
                                .file_offset = function.start - segment->address + segment->file_offset,
                            }};
    writer_add(writer, &record);
    store_bytes(module, writer, &record.code);
    range_map_set(&module->stored_offsets, record.code.file_offset, record.code.file_offset + record.code.size, module);
    vector_push(&module->stored, {.id = record.code.id, .start = function.start, .end = function.end, .name = name});
}

void module_store_lines(struct module *module, struct writer *writer)
{
    if (module->stored.count && module_is_readable(module) && module->file->format->store_lines)
        module->file->format->store_lines(module->file, writer, &module->stored);
}

void module_free(struct module *module)
{
    if (!module)
        return;
    vector_free(&module->functions);
    vector_free(&module->slots);
    vector_free(&module->variables);
    vector_free(&module->unwind_ranges);
    vector_free(&module->stored);
    range_map_free(&module->stored_offsets);
    map_free(&module->demangled);
    arena_free(&module->arena);
    native_file_free(module->file);
    free(module->path);
    free(module->problem);
    free(module);
}
