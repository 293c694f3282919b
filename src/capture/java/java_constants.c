#include "capture/java/java_constants.h"

#include "base/text.h"
#include "capture/java/java_heap.h"
#include "recording/remarks.h"

/* A method's table of objects follows its code. Smaller numbers than this are far more often just numbers. */
enum { OBJECT_TABLE_REACH = 2048, SMALLEST_CONSTANT = 256, LOOKUP_LIMIT = 2000 };

struct constant_search {
    const struct java_memory *memory;
    struct bytes object_table;
    uint64_t code_address;
    struct arena arena;
    struct map remarks_by_value;
    struct buffer remarks;
};

static struct remark describe_object(struct constant_search *search, uint64_t object)
{
    const struct java_memory *memory = search->memory;
    uint8_t header[OBJECT_HEADER_SIZE];
    uint64_t mirrored;
    if (object % sizeof(uint64_t) || !memory->read(memory->pid, object, header, sizeof header))
        return (struct remark){0};
    const char *name =
        java_heap_class_name(memory, java_heap_class_in_header(&memory->layout.heap, header), &search->arena);
    if (text_equal(name, "java.lang.Class") &&
        memory->read(memory->pid, object + memory->layout.heap.mirrored_class, &mirrored, sizeof mirrored) && mirrored)
        return (struct remark){.kind = REMARK_CLASS_OBJECT,
                               .text = java_heap_class_name(memory, mirrored, &search->arena)};
    return (struct remark){.kind = REMARK_OBJECT, .text = name};
}

static bool is_in_table(struct bytes table, uint64_t object)
{
    for (size_t i = 0; i < table.size / sizeof object; i++)
        if (bytes_item(table, i, sizeof object) == object)
            return true;
    return false;
}

/* Any number of 32 bits may happen to lead to an object, so that counts only if the method lists the object. */
static struct remark describe(struct constant_search *search, uint64_t value)
{
    const struct spool_heap_layout *layout = &search->memory->layout.heap;
    uint64_t widened = layout->object_base + (value << layout->object_shift % 32);
    bool is_narrow = value <= UINT32_MAX;
    struct remark object = is_narrow && layout->has_narrow_objects && is_in_table(search->object_table, widened)
                               ? describe_object(search, widened)
                               : (struct remark){0};
    if (object.text)
        return object;
    uint64_t header[] = {value, 0};
    const char *name = is_narrow && layout->has_narrow_classes
                           ? java_heap_class_name(search->memory, java_heap_widen_class(layout, value), &search->arena)
                           : NULL;
    if (name)
        return (struct remark){.kind = REMARK_NARROW_CLASS, .text = name};
    if ((name = java_heap_class_name(search->memory, value, &search->arena)))
        return (struct remark){.kind = REMARK_CLASS, .text = name};
    if (layout->has_compact_headers && !is_narrow && (uint32_t)value == 1)
        return (struct remark){.kind = REMARK_NARROW_CLASS,
                               .text = java_heap_class_name(search->memory,
                                                            java_heap_class_in_header(layout, (const uint8_t *)header),
                                                            &search->arena)};
    return is_narrow && !is_in_table(search->object_table, value) ? (struct remark){0} : describe_object(search, value);
}

static void visit_constant(void *context, uint64_t address, uint64_t value)
{
    struct constant_search *search = context;
    struct remark *remark = map_get_pointer(&search->remarks_by_value, value, 0);
    if (value < SMALLEST_CONSTANT || (!remark && search->remarks_by_value.count > LOOKUP_LIMIT))
        return;
    if (!remark) {
        struct remark described = describe(search, value);
        map_set_pointer(&search->remarks_by_value, value, 0,
                        remark = arena_copy(&search->arena, &described, sizeof described));
    }
    remark->offset = (uint32_t)(address - search->code_address);
    if (remark->text)
        remarks_add(&search->remarks, *remark);
}

void java_constants_store(const struct java_memory *memory, const struct isa *isa, const struct code_record *code,
                          struct writer *writer)
{
    uint64_t padded = (code->address + code->size + 7) / 8 * 8 - code->address;
    AUTO_FREE uint8_t *bytes = memory_zeroed(padded + OBJECT_TABLE_REACH, 1);
    if (!java_heap_is_known(memory) || !memory->read(memory->pid, code->address, bytes, padded))
        return;
    /* Where the code cache ends, this gives as much as there is. */
    memory->read(memory->pid, code->address + padded, bytes + padded, OBJECT_TABLE_REACH);
    struct constant_search search = {.memory = memory,
                                     .object_table = {.data = bytes + padded, .size = OBJECT_TABLE_REACH},
                                     .code_address = code->address};
    isa->scan_constants(
        (struct bytes){.data = bytes, .size = code->stub_offset ? MIN(code->stub_offset, code->size) : code->size},
        code->address, visit_constant, &search);
    if (search.remarks.size)
        writer_add(writer,
                   &(struct record){.type = RECORD_CODE_REMARKS,
                                    .code_remarks = {.code = code->id, .remarks = buffer_bytes(&search.remarks)}});
    arena_free(&search.arena);
    map_free(&search.remarks_by_value);
    buffer_free(&search.remarks);
}
