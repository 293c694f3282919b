/* The input as the memory of a process that has a deleted library loaded at its start. */
#include "fuzz.h"

#include "capture/elf/memory_image.h"
#include "capture/elf/native_elf.h"

enum { READ_LIMIT = 4096 };

#define BASE UINT64_C(0x7f0000000000)

/* A memory_reader has no context. */
static struct bytes memory;

static bool read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    if (address - BASE > memory.size || size > memory.size - (address - BASE))
        return false;
    memcpy(bytes, memory.data + (address - BASE), size);
    return true;
}

static void read_functions(struct native_file *file, symbol_table *functions)
{
    symbol_table_seal(functions);
    vector_each (function, functions) {
        AUTO(buffer_free) struct buffer code = {0};
        size_t size = MIN(function->end - function->start, READ_LIMIT);
        REQUIRE(!file->format->read(file, function->start, size, &code) || code.size == size);
        if (function->name)
            touch(function->name, strlen(function->name));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    memory = (struct bytes){.data = data, .size = size};
    AUTO_POINTER(native_file_free)
    struct native_file *file =
        native_elf_wrap(memory_image_read(&(struct mapping_event){.address = BASE, .size = size}, read_memory));
    if (!file)
        return 0;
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
    return 0;
}
