#include "capture/java/java_heap.h"

#include "base/cursor.h"

enum { COMPACT_CLASS_SHIFT = 42, CHECK_OFFSET_LIMIT = 256, SHIFT_LIMIT = 32 };

uint64_t java_heap_widen_class(const struct spool_heap_layout *layout, uint64_t narrow)
{
    return narrow ? layout->class_base + (narrow << layout->class_shift % SHIFT_LIMIT) : 0;
}

uint64_t java_heap_class_in_header(const struct spool_heap_layout *layout, const uint8_t header[OBJECT_HEADER_SIZE])
{
    struct bytes words = {.data = header, .size = OBJECT_HEADER_SIZE};
    if (layout->has_compact_headers)
        return java_heap_widen_class(layout, bytes_item(words, 0, sizeof(uint64_t)) >> COMPACT_CLASS_SHIFT);
    return layout->has_narrow_classes ? java_heap_widen_class(layout, bytes_item(words, 2, sizeof(uint32_t)))
                                      : bytes_item(words, 1, sizeof(uint64_t));
}

/* A class lists itself among its supertypes, at an offset that it gives. An interface gives one fixed offset. */
static bool is_class(const struct java_memory *memory, uint64_t class)
{
    const struct spool_heap_layout *layout = &memory->layout.heap;
    uint32_t offset;
    uint64_t itself;
    if (!class || class % sizeof itself ||
        !memory->read(memory->pid, class + layout->check_offset, &offset, sizeof offset))
        return false;
    return offset == layout->last_super ||
           (offset && offset < CHECK_OFFSET_LIMIT &&
            memory->read(memory->pid, class + offset, &itself, sizeof itself) && itself == class);
}

const char *java_heap_class_name(const struct java_memory *memory, uint64_t class, struct arena *arena)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
    const char *name = is_class(memory, class) ? java_memory_class_name(memory, class, arena) : NULL;
    size_t depth = name ? strspn(name, "[") : 0;
    if (!name || !name[depth])
        return NULL;
    if (!depth)
        return name;
    const char *letter = strchr(letters, name[depth]), *element = name + depth + 1;
    name = letter ? primitives[letter - letters] : arena_format(arena, "%.*s", (int)strcspn(element, ";"), element);
    while (depth--)
        name = arena_format(arena, "%s[]", name);
    return name;
}
