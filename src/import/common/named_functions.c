#include "import/common/named_functions.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/symbols/demangle.h"
#include "recording/line_table.h"

#include <inttypes.h>

/* No processor has addresses here. A module's part of them is split into slots, one a function. */
#define FIRST_MADE_UP_ADDRESS (UINT64_C(1) << 62)
#define MODULE_SPAN (UINT64_C(1) << 45)
#define FIRST_MODULE_ID (UINT64_C(1) << 32)

enum { PAGE = 4096, FUNCTION_SPAN = 1 << 22, SLOT_SIZE = 2 * FUNCTION_SPAN, MODULE_LIMIT = 1 << 17 };

struct named_module {
    uint64_t id, made_up_address, slots;
};

struct source_line {
    uint32_t offset, line;
    const char *file;
    const struct inlined_frame *inlined;
    size_t inlined_count;
};

struct named_function {
    const struct named_module *module;
    const char *symbol;
    bool is_generated;
    uint64_t made_up_address, address; /* Both are the addresses of offset 0. */
    int64_t lowest, highest;           /* These bound the offsets that frames had. */
    VECTOR(struct source_line) lines;
};

static struct named_module *module_for(struct named_functions *set, struct import *import, const char *path,
                                       bool is_kernel)
{
    path = arena_intern(&import->arena, set->modules.count < MODULE_LIMIT - 2 || is_kernel ? path : "unknown");
    struct named_module *module = map_get_pointer(&set->modules, (uintptr_t)path, is_kernel);
    if (module)
        return module;
    module = arena_zeroed(&import->arena, 1, sizeof *module);
    module->id = is_kernel ? MODULE_KERNEL : FIRST_MODULE_ID + set->modules.count;
    module->made_up_address = FIRST_MADE_UP_ADDRESS + set->modules.count * MODULE_SPAN;
    map_set_pointer(&set->modules, (uintptr_t)path, is_kernel, module);
    const char *problem = is_kernel ? "the tool that wrote the file had none for it; run that tool as root" : NULL;
    writer_add(import->writer,
               &(struct record){.type = RECORD_MODULE, .module = {.id = module->id, .path = path, .problem = problem}});
    return module;
}

static void map_module(struct named_functions *set, struct import *import, uint32_t pid,
                       const struct named_module *module)
{
    if (module->id == MODULE_KERNEL || map_get(&set->mappings, pid, module->id))
        return;
    map_set(&set->mappings, pid, module->id, 1);
    writer_add(import->writer, &(struct record){.type = RECORD_MAPPING,
                                                .mapping = {.time = 0,
                                                            .pid = pid,
                                                            .address = module->made_up_address,
                                                            .size = MODULE_SPAN,
                                                            .file_offset = module->made_up_address,
                                                            .module = module->id}});
}

/*
 * Names a frame by its page, as in a live run. An address that is not small is no offset in the module, and would
 * mislead as one.
 */
static const char *name_for_nameless(struct import *import, const struct named_frame *frame)
{
    uint64_t offset = frame->address - frame->module_address;
    AUTO_FREE char *name = frame->address && offset <= UINT32_MAX
                               ? string_format("%s+0x%" PRIx64, path_base(frame->module), offset / PAGE * PAGE)
                               : string_copy("[unknown]");
    return arena_intern(&import->arena, name);
}

uint64_t named_functions_locate(struct named_functions *set, struct import *import, uint32_t pid,
                                const struct named_frame *frame, bool is_caller)
{
    bool has_module = frame->module && *frame->module && !frame->is_generated;
    const char *path = frame->is_generated ? "jit" : "unknown";
    path = has_module ? frame->module : path;
    struct named_module *module = module_for(set, import, frame->is_kernel ? "kernel" : path, frame->is_kernel);
    const char *symbol = arena_intern(&import->arena, frame->symbol);
    if (!symbol && frame->is_kernel)
        return frame->address;
    map_module(set, import, pid, module);
    bool has_start = symbol && frame->has_offset && frame->offset < FUNCTION_SPAN;
    uint64_t offset = has_start ? frame->offset : frame->address % FUNCTION_SPAN;
    uint64_t start = frame->address >= offset ? frame->address - offset : 0;
    symbol = symbol ? symbol : name_for_nameless(import, frame);

    const uint64_t identity[] = {(uintptr_t)module, (uintptr_t)symbol};
    uint64_t key = hash_bytes(identity, sizeof identity);
    struct named_function *function = map_get_pointer(&set->functions, key, start);
    if (!function) {
        if (module->slots + 1 == MODULE_SPAN / SLOT_SIZE)
            return 0;
        struct named_function model = {.module = module,
                                       .symbol = symbol,
                                       .is_generated = frame->is_generated && !frame->is_kernel,
                                       .made_up_address = module->made_up_address + ++module->slots * SLOT_SIZE,
                                       .address = start,
                                       .lowest = has_start ? 0 : (int64_t)offset};
        function = arena_copy(&import->arena, &model, sizeof model);
        map_set_pointer(&set->functions, key, start, function);
        vector_push(&set->all, function);
    }
    /* A caller is looked up just before its return address, which must not lead out of the function. */
    offset += is_caller && !offset;
    function->lowest = MIN(function->lowest, (int64_t)offset - is_caller);
    function->highest = MAX(function->highest, (int64_t)offset);
    uint64_t line_address = function->made_up_address + offset - is_caller;
    if ((frame->line || frame->inlined) && !map_get(&set->addresses_with_lines, line_address, 0)) {
        map_set(&set->addresses_with_lines, line_address, 0, 1);
        vector_push(&function->lines,
                    {.offset = (uint32_t)offset - is_caller,
                     .line = frame->line,
                     .file = arena_intern(&import->arena, frame->file),
                     .inlined = frame->inlined ? arena_copy(&import->arena, frame->inlined,
                                                            frame->inlined_count * sizeof *frame->inlined)
                                               : NULL,
                     .inlined_count = frame->inlined_count});
    }
    return function->made_up_address + offset;
}

/* "ns::f(int) const" is "ns::f" and "(int) const". Go's "main.(*T).run" and "operator()" have no parameters. */
static struct method_name split_parameters(struct arena *arena, const char *symbol)
{
    struct method_name whole = demangle(arena, symbol);
    const char *close = strrchr(symbol, ')');
    if (whole.name != symbol || !close || (close[1] && close[1] != ' '))
        return whole;
    const char *open = close;
    for (int depth = 1; depth && open > symbol;) {
        open--;
        depth += (*open == ')') - (*open == '(');
    }
    AUTO_FREE char *name = string_format("%.*s", (int)(open - symbol), symbol);
    if (!*name || text_ends_with(name, "operator") || text_ends_with(name, " "))
        return whole;
    return (struct method_name){.name = arena_intern(arena, name), .signature = open};
}

static int by_offset(const void *left, const void *right)
{
    ORDER_BY(((const struct source_line *)left)->offset, ((const struct source_line *)right)->offset);
    return 0;
}

static void store_lines(struct import *import, struct named_function *function, const struct code_record *code)
{
    AUTO(line_table_free) struct line_table table = {0};
    vector_sort(&function->lines, by_offset);
    vector_each (line, &function->lines) {
        vector_push(&table.methods, {.name = code->name, .signature = code->signature, .file = line->file});
        vector_push(&table.frames,
                    {.caller = NO_FRAME, .method = (uint32_t)table.methods.count - 1, .line = line->line, .bci = -1});
        for (size_t i = line->inlined_count; i--;) {
            const struct inlined_frame *inlined = &line->inlined[i];
            struct method_name name = split_parameters(&import->arena, inlined->symbol ? inlined->symbol : "[unknown]");
            vector_push(&table.methods, {.name = name.name, .signature = name.signature, .file = inlined->file});
            vector_push(&table.frames, {.caller = (uint32_t)table.frames.count - 1,
                                        .method = (uint32_t)table.methods.count - 1,
                                        .line = inlined->line,
                                        .bci = -1});
        }
        uint32_t offset = line->offset - (uint32_t)function->lowest;
        line_table_add_range(&table, offset, (uint32_t)table.frames.count - 1);
        line_table_add_range(&table, offset + 1, NO_FRAME);
    }
    AUTO(buffer_free) struct buffer encoded = {0};
    line_table_encode(&encoded, &table);
    writer_add(import->writer, &(struct record){.type = RECORD_CODE_LINES,
                                                .code_lines = {.code = code->id, .table = buffer_bytes(&encoded)}});
}

void named_functions_store(struct named_functions *set, struct import *import)
{
    vector_each (each, &set->all) {
        struct named_function *function = *each;
        struct method_name name = function->is_generated ? (struct method_name){.name = function->symbol}
                                                         : split_parameters(&import->arena, function->symbol);
        struct code_record code = {.id = writer_new_code_id(import->writer),
                                   .name = name.name,
                                   .signature = name.signature,
                                   .producer_name =
                                       code_producer_name(function->is_generated ? PRODUCER_JIT : PRODUCER_NONE),
                                   .address = function->address + (uint64_t)function->lowest,
                                   .size = (uint64_t)(function->highest - function->lowest) + 1,
                                   .module = function->module->id,
                                   .file_offset = function->made_up_address + (uint64_t)function->lowest};
        const char *missing =
            function->is_generated
                ? "the imported samples give only its name; import its jitdump or PrintAssembly log "
                  "together with them"
                : "the imported file has only names; for code, import a perf.data, or use hotasm record";
        writer_add(import->writer, &(struct record){.type = RECORD_CODE, .code = code});
        writer_add(import->writer,
                   &(struct record){.type = RECORD_CODE_BYTES, .code_bytes = {.code = code.id, .missing = missing}});
        if (function->lines.count)
            store_lines(import, function, &code);
    }
}

void named_functions_free(struct named_functions *set)
{
    vector_each (function, &set->all)
        vector_free(&(*function)->lines);
    vector_free(&set->all);
    map_free(&set->functions);
    map_free(&set->modules);
    map_free(&set->mappings);
    map_free(&set->addresses_with_lines);
}
