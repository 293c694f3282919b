/* Tells where a HotSpot object keeps its class, and an array its length. */
#pragma once

#include "profile/model/runtime.h"

struct object_header {
    bool is_compact; /* The class is in the top bits of the first word. */
    uint8_t class_size, length_offset;
};

enum { CLASS_OFFSET = 8 };

/* Assumes HotSpot's defaults where the JVM's flags are not known. */
static inline struct object_header object_header_of(const struct runtime *runtime)
{
    const struct runtime_fact_record *compact = runtime_fact(runtime, "UseCompactObjectHeaders"),
                                     *narrow = runtime_fact(runtime, "UseCompressedClassPointers");
    if (compact && compact->value)
        return (struct object_header){.is_compact = true, .length_offset = CLASS_OFFSET};
    uint8_t size = narrow && !narrow->value ? 8 : 4;
    return (struct object_header){.class_size = size, .length_offset = CLASS_OFFSET + size};
}
