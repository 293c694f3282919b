/* Gets from the objects in a running JVM to the names of their classes. Any address may be wrong. */
#pragma once

#include "capture/java/java_memory.h"

enum { OBJECT_HEADER_SIZE = 16 };

static inline bool java_heap_is_known(const struct java_memory *memory)
{
    return memory->read && memory->layout.heap.check_offset;
}

/* Both return the address of a Klass. */
uint64_t java_heap_widen_class(const struct spool_heap_layout *layout, uint64_t narrow);
uint64_t java_heap_class_in_header(const struct spool_heap_layout *layout, const uint8_t header[OBJECT_HEADER_SIZE]);

/* Returns a name such as "java.lang.String[]", or NULL if no class is at that address. */
const char *java_heap_class_name(const struct java_memory *memory, uint64_t class, struct arena *arena);
