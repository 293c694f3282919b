#include "capture/java/interpreted_methods.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/java/java_lines.h"
#include "formats/source_map.h"

/* Another method takes an address once its class is unloaded, which the JVM counts, or some time after it is redefined.
 */
#define COUNT_INTERVAL (10 * MILLISECOND)
#define CHECK_INTERVAL (5 * SECOND)
#define CHECK_INTERVAL_WITHOUT_COUNT (100 * MILLISECOND)
/* A look at a blocked thread may find a method first, while samples in it wait for a recorder that is far behind. */
#define LATENESS (30 * SECOND)

#define NO_INLINED_LINES ""
#define LOST_SOURCE_MAP "?"

enum { KNOWN_METHOD_LIMIT = 1 << 18 };

struct known_method {
    struct bytecode_range bytecodes;
    uint64_t identity, code_id, checked_at, unload_count;
    bool has_lines;
};

/* Since Kotlin 1.8, an annotation repeats the map of a class's lines, and so it is in the constant pool. */
static const char *find_source_map(struct interpreted_methods *methods, const struct java_method *method)
{
    uint64_t class_hash = hash_bytes(method->name, (size_t)(strstr(method->name, "::") - method->name));
    const char *map = map_get_pointer(&methods->source_maps, method->pool, class_hash);
    if (map)
        return map;
    AUTO(arena_free) struct arena texts = {0};
    map = java_memory_find_text(&methods->memory, method, "SMAP\n", &texts);
    if (map && source_map_is_kotlins((struct text_span){.start = map, .length = strlen(map)}))
        map = arena_intern(&methods->arena, map);
    else /* Kotlin marks the body of an inline function with a local variable of such a name. */
        map = java_memory_find_text(&methods->memory, method, "$i$f$", &texts) ? LOST_SOURCE_MAP : NO_INLINED_LINES;
    map_set_pointer(&methods->source_maps, method->pool, class_hash, map);
    return map;
}

static struct bytes read_packed_lines(const struct java_memory *memory, const struct java_method *method,
                                      struct arena *arena)
{
    uint8_t *tables = arena_zeroed(arena, method->tables_size + 1, 1);
    bool is_read = method->tables_size &&
                   memory->read(memory->pid, method->bytecodes + method->bytecodes_size, tables, method->tables_size);
    return is_read ? (struct bytes){.data = tables, .size = method->tables_size} : (struct bytes){0};
}

static void store_lines(struct interpreted_methods *methods, const struct java_method *method, uint64_t code_id,
                        struct arena *texts)
{
    const struct java_memory *memory = &methods->memory;
    struct java_lines_input input = {.method = {.name = method->name,
                                                .signature = method->signature,
                                                .file = java_memory_source_file(memory, method, texts)},
                                     .packed = read_packed_lines(memory, method, texts),
                                     .java_version = memory->layout.java_version};
    if (input.packed.size && (text_ends_with(input.method.file, ".kt") || text_ends_with(input.method.file, ".kts"))) {
        const char *map = find_source_map(methods, method);
        input.source_map = text_equal(map, NO_INLINED_LINES) ? NULL : map;
    }
    AUTO(buffer_free) struct buffer table = {0};
    java_lines_encode(&table, &input);
    writer_add(methods->writer, &(struct record){.type = RECORD_CODE_LINES,
                                                 .code_lines = {.code = code_id, .table = buffer_bytes(&table)}});
}

static uint64_t store(struct interpreted_methods *methods, const struct java_method *method, uint64_t time)
{
    const struct code_record code = {.id = writer_new_code_id(methods->writer),
                                     .name = method->name,
                                     .signature = method->signature,
                                     .producer_name = code_producer_name(PRODUCER_INTERPRETER),
                                     .address = method->bytecodes,
                                     .size = MAX(method->bytecodes_size, 1),
                                     .pid = methods->memory.pid,
                                     .time = time,
                                     .lateness = LATENESS,
                                     .flags = CODE_BYTECODES};
    writer_add(methods->writer, &(struct record){.type = RECORD_CODE, .code = code});
    return code.id;
}

static void count_unloads(struct interpreted_methods *methods, uint64_t time)
{
    const struct java_memory *memory = &methods->memory;
    if (!memory->layout.unload_count_address || time < methods->counted_at + COUNT_INTERVAL)
        return;
    methods->counted_at = time;
    memory->read(memory->pid, memory->layout.unload_count_address, &methods->unload_count,
                 sizeof methods->unload_count);
}

static bool is_fresh(const struct interpreted_methods *methods, const struct known_method *known, uint64_t time)
{
    uint64_t interval = methods->memory.layout.unload_count_address ? CHECK_INTERVAL : CHECK_INTERVAL_WITHOUT_COUNT;
    return known->unload_count == methods->unload_count && time < known->checked_at + interval &&
           (known->has_lines || methods->memory.layout.lines_need_proof);
}

struct bytecode_range interpreted_methods_find(struct interpreted_methods *methods, uint64_t address, uint64_t time)
{
    count_unloads(methods, time);
    struct known_method *known = map_get_pointer(&methods->by_address, address, 0);
    if (known && is_fresh(methods, known, time))
        return known->bytecodes;
    AUTO(arena_free) struct arena texts = {0};
    struct java_method method;
    /* Once the process has ended, what was known has to do. */
    if (!java_memory_read_method(&methods->memory, address, &texts, &method))
        return known ? known->bytecodes : (struct bytecode_range){0};
    if (methods->by_address.count > KNOWN_METHOD_LIMIT) {
        interpreted_methods_free(methods);
        known = NULL;
    }
    if (!known) {
        known = arena_zeroed(&methods->arena, 1, sizeof *known);
        map_set_pointer(&methods->by_address, address, 0, known);
    }
    const uint64_t parts[] = {hash_text(method.name), hash_text(method.signature), method.bytecodes,
                              method.bytecodes_size};
    uint64_t identity = hash_bytes(parts, sizeof parts);
    if (known->code_id && known->identity != identity)
        writer_add(methods->writer,
                   &(struct record){.type = RECORD_UNLOAD, .unload = {.code = known->code_id, .time = time}});
    if (!known->code_id || known->identity != identity)
        *known = (struct known_method){.bytecodes = {.start = method.bytecodes, .size = method.bytecodes_size},
                                       .identity = identity,
                                       .code_id = store(methods, &method, time)};
    if (!known->has_lines && !methods->memory.layout.lines_need_proof) {
        store_lines(methods, &method, known->code_id, &texts);
        known->has_lines = true;
    }
    known->checked_at = time;
    known->unload_count = methods->unload_count;
    return known->bytecodes;
}

void interpreted_methods_try_example(struct interpreted_methods *methods, const struct spool_example_method *example)
{
    struct java_memory *memory = &methods->memory;
    uint64_t word;
    /* A process that cannot be read proves nothing either way. */
    if (!methods->writer || !memory->layout.lines_need_proof ||
        !memory->read(memory->pid, example->address, &word, sizeof word))
        return;
    AUTO(arena_free) struct arena texts = {0};
    struct java_method method;
    struct java_lines_input input = {.java_version = memory->layout.java_version};
    bool has_name = java_memory_read_method(memory, example->address, &texts, &method);
    if (has_name)
        input.packed = read_packed_lines(memory, &method, &texts);
    if (java_lines_end_with(&input, example->last_line_bytecode, example->last_line))
        memory->layout.lines_need_proof = false;
    else
        writer_add_diagnostic(methods->writer, DIAGNOSTIC_COARSE_DEBUG_INFO,
                              "This JVM's methods are not laid out as hotasm expects, so interpreted methods have no "
                              "%s. Use a JDK from 8 to 25, or a newer hotasm.",
                              has_name ? "lines" : "names");
}

void interpreted_methods_free(struct interpreted_methods *methods)
{
    map_free(&methods->by_address);
    map_free(&methods->source_maps);
    arena_free(&methods->arena);
}
