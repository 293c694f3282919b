/* The input as the layout that a JVM's agent sends, and as the memory in which that JVM describes a method. */
#include "fuzz.h"

#include "base/cursor.h"
#include "capture/java/java_lines.h"
#include "capture/java/java_memory.h"

enum { METHOD = 8 };

static struct bytes contents;

static bool read_contents(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    if (address > contents.size || size > contents.size - address)
        return false;
    memcpy(bytes, contents.data + address, size);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct java_memory memory = {.read = read_contents};
    if (size < sizeof memory.layout)
        return 0;
    memcpy(&memory.layout, data, sizeof memory.layout);
    contents = (struct bytes){.data = data + sizeof memory.layout, .size = size - sizeof memory.layout};
    AUTO(arena_free) struct arena arena = {0};
    struct java_lines_input input = {.method = {.name = "A::b", .signature = "()V", .file = "A.kt"},
                                     .packed = contents,
                                     .java_version = memory.layout.java_version};
    struct java_method method;
    if (java_memory_read_method(&memory, METHOD, &arena, &method)) {
        input.method = (struct line_method){.name = method.name,
                                            .signature = method.signature,
                                            .file = java_memory_source_file(&memory, &method, &arena)};
        input.source_map = java_memory_find_text(&memory, &method, "SMAP\n", &arena);
    }
    AUTO(buffer_free) struct buffer encoded = {0};
    AUTO(line_table_free) struct line_table table = {0};
    java_lines_encode(&encoded, &input);
    REQUIRE(line_table_decode(buffer_bytes(&encoded), &table));
    return 0;
}
