/* What is known of the class of each reference in a HotSpot method, and from where on. */
#pragma once

#include "analyze/idioms/common/idiom_parts.h"

/* All zeros is not known. */
struct object_type {
    const struct class_layout *layout;
    const char *element; /* For an array: its elements' descriptor, or "". */
};

/* Start with all zeros but for the analysis. */
struct object_types {
    const struct code_analysis *analysis;
    struct map by_value;
    struct arena arena;
};

/* It holds wherever the instruction `from` has run; with NO_INDEX, everywhere. */
void object_types_add(struct object_types *types, struct value object, uint32_t from, struct object_type type);

/* The same, by a descriptor such as "La/B;" or "[I". */
void object_types_declare(struct object_types *types, struct value object, const char *descriptor);

/* From the method's signature. */
void object_types_declare_arguments(struct object_types *types);

/* The elements' descriptor, or "", if it is known to be an array at that instruction; else NULL. */
const char *object_types_array(const struct object_types *types, struct value object, uint32_t at);

struct found_field {
    const struct class_layout *owner;
    const struct class_field *field;
};

/* By offset, or by name if that is not NULL, in the class and its superclasses. */
struct found_field class_find_field(const struct runtime *runtime, const struct class_layout *layout, int64_t offset,
                                    const char *name, size_t length);

struct found_field object_types_field(const struct object_types *types, struct value object, int64_t offset,
                                      uint32_t at);

void object_types_free(struct object_types *types);
