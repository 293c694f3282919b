#include "fuzz.h"

#include "capture/macho/macho_file.h"
#include "capture/macho/shared_cache.h"
#include "capture/symbols/cxx_declaration.h"

enum { READ_LIMIT = 4096 };

static void read_functions(struct native_file *file, symbol_table *functions)
{
    symbol_table_seal(functions);
    vector_each (function, functions) {
        AUTO(buffer_free) struct buffer code = {0};
        size_t size = MIN(function->end - function->start, READ_LIMIT);
        REQUIRE(!file->format->read(file, function->start, size, &code) || code.size == size);
        if (function->name)
            free(cxx_declaration_trim(function->name, size % 2));
    }
}

static void read_all(struct native_file *file)
{
    if (!file)
        return;
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) symbol_table functions = {0}, slots = {0}, ranges = {0};
    touch(file->build_id.data, file->build_id.size);
    file->format->add_symbols(file, NULL, NULL, &functions);
    symbol_table_seal(&functions);
    file->format->add_imports(file, &arena, &functions, &slots);
    file->format->add_unwind_ranges(file, &ranges);
    read_functions(file, &functions);
    read_functions(file, &slots);
    read_functions(file, &ranges);
    native_file_free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {.data = data, .size = size};
    struct cached_image image = {0};
    read_all(macho_from_bytes(input, isa_find("aarch64")));
    if (shared_cache_find_position(input, size / 2, &image))
        touch(image.path, strlen(image.path));
    read_all(macho_from_memory(input, image.position));
    return 0;
}
