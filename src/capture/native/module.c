#include "capture/native/module.h"

#include "base/file.h"
#include "base/range_map.h"
#include "capture/code/code_bytes.h"

#include <inttypes.h>

#define FILE_IS_GONE "the file was deleted or overwritten while it ran; keep it in place until the recording ends"

struct module *module_new(uint64_t id, const char *path, struct native_file *file, const struct mapping_event *mapping,
                          const char *problem)
{
    struct module *module = memory_zeroed(1, sizeof *module);
    *module = (struct module){
        .id = id, .has_file = file, .problem = file ? NULL : string_copy(problem), .symbols.file = &module->file};
    module_file_init(&module->file, file, mapping, path);
    return module;
}

bool module_accept_mapping(struct module *module, const struct mapping_event *mapping)
{
    if (module->problem || !module_file_is_mapped_by(&module->file, mapping))
        return false;
    module_file_set_mapping(&module->file, mapping);
    return true;
}

const struct segment *module_segment_at(struct module *module, uint64_t file_offset, const char *root)
{
    return !module->problem && module_symbols_load(&module->symbols, root)
               ? native_file_segment_at_offset(module->file.native, file_offset)
               : NULL;
}

void module_name_offset(struct module *module, uint64_t file_offset, const char *root, struct buffer *out)
{
    const struct segment *segment = module_segment_at(module, file_offset, root);
    if (segment)
        module_symbols_name(&module->symbols, file_offset - segment->file_offset + segment->address, out);
}

static void store_module_record(struct module *module, struct writer *writer)
{
    struct bytes build_id = module->file.native ? module->file.native->build_id : (struct bytes){0};
    writer_add(
        writer,
        &(struct record){
            .type = RECORD_MODULE,
            .module = {.id = module->id, .path = module->file.path, .build_id = build_id, .problem = module->problem}});
    module->has_module_record = true;
}

static void name_address(void *symbols, uint64_t address, struct buffer *out)
{
    module_symbols_name(symbols, address, out);
}

static void store_bytes(struct module *module, struct writer *writer, const struct stored_function *function)
{
    AUTO(buffer_free) struct buffer bytes = {0};
    const struct code_record code = {
        .id = function->id, .address = function->start, .size = function->end - function->start};
    const struct native_file *file = module_file_open(&module->file) ? module->file.native : module->file.remains;
    if (!module->file.native->isa)
        code_bytes_store_missing(writer, code.id, "it is not 64-bit code of an architecture that hotasm decodes");
    else if (!file)
        code_bytes_store_missing(writer, code.id, FILE_IS_GONE);
    else if (!file->format->read(file, code.address, code.size, &bytes))
        code_bytes_store_missing(writer, code.id, "its file is shorter than its headers say");
    else
        code_bytes_store(writer, file->isa, &code, buffer_bytes(&bytes),
                         (struct address_namer){.name = name_address, .context = &module->symbols});
}

bool module_has_stored(const struct module *module, uint64_t file_offset)
{
    return module->problem ? module->has_module_record : range_map_at(&module->stored_offsets, file_offset) != NULL;
}

static void store_code_record(struct module *module, struct writer *writer, const struct segment *segment,
                              struct symbol function)
{
    struct method_name name = {0};
    if (function.name)
        name = module_symbols_demangle(&module->symbols, function.name);
    else
        name.name = arena_format(&module->symbols.arena, "%s+0x%" PRIx64, path_base(module->file.path), function.start);
    const struct code_record code = {.id = writer_new_code_id(writer),
                                     .name = name.name,
                                     .signature = name.signature,
                                     .address = function.start,
                                     .size = function.end - function.start,
                                     .module = module->id,
                                     .file_offset = function.start - segment->address + segment->file_offset,
                                     .flags = module->file.native->is_go ? CODE_FROM_GO : 0};
    writer_add(writer, &(struct record){.type = RECORD_CODE, .code = code});
    range_map_set(&module->stored_offsets, code.file_offset, code.file_offset + code.size, module);
    vector_push(&module->stored, {.id = code.id,
                                  .start = function.start,
                                  .end = function.end,
                                  .name = name,
                                  .has_aliases = function.has_aliases});
}

void module_store_function(struct module *module, struct writer *writer, uint64_t file_offset, const char *root)
{
    const struct segment *segment = module_segment_at(module, file_offset, root);
    if (!module->problem && !module->symbols.are_loaded) {
        module->problem = string_copy(FILE_IS_GONE);
        module->has_module_record = false;
    }
    if (!module->has_module_record)
        store_module_record(module, writer);
    if (!segment)
        return;
    struct symbol function =
        module_symbols_function_at(&module->symbols, segment, file_offset - segment->file_offset + segment->address);
    bool may_get_a_name = module->awaits_servers ? !function.name || !function.is_sized
                                                 : !function.name && module->file.native->has_dwarf;
    if (may_get_a_name && !module->is_finishing) {
        range_map_set(&module->stored_offsets, file_offset, file_offset + 1, module);
        vector_push(&module->postponed, file_offset);
        return;
    }
    store_code_record(module, writer, segment, function);
    store_bytes(module, writer, vector_last(&module->stored));
}

/* The bytes are stored again, since their calls may now have names. */
static void fetch_debug_data(struct module *module, struct writer *writer, struct debug_servers *servers)
{
    struct native_file *file = module->file.native;
    if (!file->format->fetch_debug_data || !module_file_open(&module->file) ||
        !file->format->fetch_debug_data(file, servers))
        return;
    module_symbols_forget(&module->symbols);
    module_symbols_load(&module->symbols, NULL);
    vector_each (function, &module->stored)
        store_bytes(module, writer, function);
}

static void store_postponed(struct module *module, struct writer *writer)
{
    module->is_finishing = true;
    vector_each (offset, &module->postponed) {
        range_map_clear(&module->stored_offsets, *offset, *offset + 1);
        module_symbols_add_from_dwarf(&module->symbols, *offset);
    }
    vector_each (offset, &module->postponed)
        if (!module_has_stored(module, *offset))
            module_store_function(module, writer, *offset, NULL);
    vector_free(&module->postponed);
    module->is_finishing = false;
}

static void store_lines(struct module *module, struct writer *writer)
{
    if (module_file_open(&module->file))
        module->file.native->format->store_lines(module->file.native, writer, &module->stored);
    else
        vector_each (function, &module->stored)
            writer_add(writer, &(struct record){.type = RECORD_CODE_LINES,
                                                .code_lines = {.code = function->id, .missing = FILE_IS_GONE}});
}

void module_store_lines(struct module *module, struct writer *writer, struct debug_servers *servers)
{
    if (!module->stored.count && !module->postponed.count)
        return;
    if (servers)
        fetch_debug_data(module, writer, servers);
    store_postponed(module, writer);
    if (module->file.native->format->store_lines)
        store_lines(module, writer);
    module->stored.count = 0;
}

bool module_needs_servers(const struct module *module)
{
    const struct native_file *file = module->file.native;
    return module->awaits_servers && (module->stored.count || module->postponed.count) && !file->has_dwarf &&
           !file->is_go;
}

void module_release_file(struct module *module, struct writer *writer)
{
    if (module_file_may_stay_open(&module->file))
        return;
    /* A deleted file can be reached only through a process that maps it, and that process holds it anyway. */
    bool awaits_lines = module->stored.count || module->postponed.count;
    if (awaits_lines && module_file_has_lost_its_path(&module->file) && module_file_open(&module->file)) {
        if (module_file_is_still_mapped(&module->file))
            return;
        /* The lines of a file that needs the servers are left to the end, which then tells that it is gone. */
        if (module_needs_servers(module))
            store_postponed(module, writer);
        else
            module_store_lines(module, writer, NULL);
    }
    module_file_close(&module->file);
}

void module_copy_file(struct module *module, struct copy_budget budget)
{
    struct native_file *copy =
        module->problem ? NULL : module_file_make_copy(&module->file, module->is_sampled, budget);
    if (!copy)
        return;
    module_symbols_free(&module->symbols);
    module_file_use_copy(&module->file, copy);
}

void module_copy_debug_files(struct module *module, const char *root, struct copy_budget budget)
{
    if (module->problem || !module_symbols_load(&module->symbols, root) || !module_file_open(&module->file))
        return;
    struct native_file *file = module->file.native;
    if (file->format->keep_debug_files)
        file->format->keep_debug_files(file, root, budget);
}

void module_drop_copy(struct module *module, struct writer *writer)
{
    module_store_lines(module, writer, NULL);
    module_symbols_free(&module->symbols);
    module_frames_free(&module->frames);
    module_file_drop_copy(&module->file);
    module->copied_size = 0;
    module->is_sampled = false;
}

void module_free(struct module *module)
{
    if (!module)
        return;
    module_symbols_free(&module->symbols);
    module_frames_free(&module->frames);
    module_file_free(&module->file);
    vector_free(&module->stored);
    vector_free(&module->postponed);
    range_map_free(&module->stored_offsets);
    free(module->problem);
    free(module);
}
