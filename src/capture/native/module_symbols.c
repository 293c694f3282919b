#include "capture/native/module_symbols.h"

#include "base/file.h"
#include "capture/code/code_bytes.h"
#include "recording/references.h"

#include <inttypes.h>

enum { PAGE = 4096, THUNK_SIZE_LIMIT = 16, ZEROED_DATA_LIMIT = 1 << 30 };

static const symbol_table *unwind_ranges(struct module_symbols *symbols)
{
    if (!symbols->has_unwind_ranges && module_file_open(symbols->file)) {
        symbols->has_unwind_ranges = true;
        symbols->file->native->format->add_unwind_ranges(symbols->file->native, &symbols->unwind_ranges);
        symbol_table_seal(&symbols->unwind_ranges);
    }
    return &symbols->unwind_ranges;
}

/* The vdso exports bare jumps to functions that have no symbols. Those functions get the names of the jumps. */
static void name_thunk_targets(struct module_symbols *symbols)
{
    AUTO(vector_free) symbol_table targets = {0};
    vector_each (symbol, &symbols->functions) {
        AUTO(buffer_free) struct buffer bytes = {0};
        uint64_t size = symbol->end - symbol->start;
        if (size > THUNK_SIZE_LIMIT ||
            !symbols->file->native->format->read(symbols->file->native, symbol->start, size, &bytes))
            continue;
        struct instruction first = symbols->file->native->isa->decode(buffer_bytes(&bytes), symbol->start);
        const struct symbol *target = symbol_table_find(unwind_ranges(symbols), first.target);
        if (first.flow == FLOW_JUMP && target && !symbol_table_find(&symbols->functions, first.target))
            vector_push(&targets, {.start = target->start, .end = target->end, .name = symbol->name, .is_sized = true});
    }
    vector_each (target, &targets)
        vector_push(&symbols->functions, *target);
}

bool module_symbols_load(struct module_symbols *symbols, const char *root)
{
    if (symbols->are_loaded)
        return true;
    if (!module_file_open(symbols->file) && !module_file_take_remains(symbols->file))
        return false;
    symbols->are_loaded = true;
    symbols->file->native->format->add_symbols(symbols->file->native, symbols->file->path, root, &symbols->functions);
    symbol_table_seal(&symbols->functions);
    symbols->file->native->format->add_imports(symbols->file->native, &symbols->arena, &symbols->functions,
                                               &symbols->slots);
    symbol_table_seal(&symbols->functions);
    if (symbols->file->native->isa && strcmp(symbols->file->path, "[vdso]") == 0)
        name_thunk_targets(symbols);
    symbol_table_seal(&symbols->functions);
    return true;
}

struct method_name module_symbols_demangle(struct module_symbols *symbols, const char *symbol)
{
    const struct method_name *known = map_get_pointer(&symbols->demangled, (uintptr_t)symbol, 0);
    if (known)
        return *known;
    struct method_name name = demangle(&symbols->arena, symbol);
    map_set_pointer(&symbols->demangled, (uintptr_t)symbol, 0, arena_copy(&symbols->arena, &name, sizeof name));
    return name;
}

static void name_variable(struct module_symbols *symbols, uint64_t address, struct buffer *out)
{
    /* Most addresses that a scan offers are no addresses at all. Zeroed data follows what the file holds. */
    const struct segment *last =
        symbols->file->native->segments.count ? vector_last(&symbols->file->native->segments) : NULL;
    if (!last || address > last->address + last->size + ZEROED_DATA_LIMIT ||
        !symbols->file->native->format->add_variables)
        return;
    if (!symbols->has_variables && module_file_open(symbols->file)) {
        symbols->has_variables = true;
        symbols->file->native->format->add_variables(symbols->file->native, &symbols->variables);
        symbol_table_seal(&symbols->variables);
    }
    const struct symbol *variable = symbol_table_find(&symbols->variables, address);
    if (variable) {
        buffer_add_byte(out, VARIABLE_MARK);
        name_with_offset(out, module_symbols_demangle(symbols, variable->name).name, address - variable->start);
    }
}

void module_symbols_name(struct module_symbols *symbols, uint64_t address, struct buffer *out)
{
    const struct segment *segment = native_file_segment_at_address(symbols->file->native, address);
    const struct symbol *symbol = segment ? symbol_table_find(&symbols->functions, address) : NULL;
    symbol = symbol || !segment ? symbol : symbol_table_find(&symbols->slots, address);
    if (symbol && symbol->name)
        name_with_offset(out, module_symbols_demangle(symbols, symbol->name).name, address - symbol->start);
    else if (segment && segment->is_code)
        buffer_printf(out, "%s+0x%" PRIx64, path_base(symbols->file->path), address);
    else
        name_variable(symbols, address, out);
}

struct symbol module_symbols_function_at(struct module_symbols *symbols, const struct segment *segment,
                                         uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&symbols->functions, address);
    struct symbol function = {.start = address / PAGE * PAGE, .end = address / PAGE * PAGE + PAGE};
    if (symbol && symbol->is_sized) {
        function = *symbol;
    } else {
        const struct symbol *unwound = symbol_table_find(unwind_ranges(symbols), address);
        if (unwound)
            function = *unwound;
        else if (symbol)
            function = *symbol;
        if (!unwound)
            symbol_table_clip_to_gap(unwind_ranges(symbols), address, &function.start, &function.end);
        if (!symbol)
            symbol_table_clip_to_gap(&symbols->functions, address, &function.start, &function.end);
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

void module_symbols_add_from_dwarf(struct module_symbols *symbols, uint64_t file_offset)
{
    struct native_file *file = symbols->file->native;
    const struct segment *segment = native_file_segment_at_offset(file, file_offset);
    uint64_t address = segment ? file_offset - segment->file_offset + segment->address : 0;
    if (!segment || !file->has_dwarf || module_symbols_function_at(symbols, segment, address).name ||
        !module_file_open(symbols->file))
        return;
    size_t count = symbols->functions.count;
    file->format->add_debug_function(file, address, &symbols->functions);
    if (symbols->functions.count > count)
        symbol_table_seal(&symbols->functions);
}

void module_symbols_forget(struct module_symbols *symbols)
{
    vector_free(&symbols->functions);
    vector_free(&symbols->slots);
    vector_free(&symbols->variables);
    vector_free(&symbols->unwind_ranges);
    map_free(&symbols->demangled);
    symbols->are_loaded = symbols->has_unwind_ranges = symbols->has_variables = false;
}

void module_symbols_free(struct module_symbols *symbols)
{
    module_symbols_forget(symbols);
    arena_free(&symbols->arena);
}
