/* Keeps what is known about the class of each reference in a HotSpot method, and from which instruction on. */
#pragma once

#include "analyze/idioms/common/patterns.h"

/* A zeroed struct means that the type is not known. */
struct object_type {
    const struct class_layout *layout;
    const char *element; /* For an array, this is its elements' descriptor, or "" if that is not known. */
    bool was_tested;     /* Its class has been tested, with whatever outcome. */
};

/* Set `analysis` and zero the rest to start. */
struct object_types {
    const struct code_analysis *analysis;
    struct map by_value;
    struct arena arena;
};

/* Adds a type that holds wherever the instruction `from` has run, or everywhere if that is NO_INDEX. */
void object_types_add(struct object_types *types, struct value object, uint32_t from, struct object_type type);

/* Adds a type that holds everywhere, from a descriptor such as "La/B;" or "[I". */
void object_types_declare(struct object_types *types, struct value object, const char *descriptor);

/* Adds the type of a class's name, such as "a.B" or "int[]". NULL adds nothing. */
void object_types_add_named(struct object_types *types, struct value object, uint32_t from, const char *name);

/* Adds the types of the receiver and the arguments, from the method's signature. */
void object_types_declare_arguments(struct object_types *types);

/* Returns the object's `element` if it is known to be an array at the instruction `at`, or else NULL. */
const char *object_types_array(const struct object_types *types, struct value object, uint32_t at);

struct found_field {
    const struct class_layout *owner;
    const struct class_field *field;
};

/*
 * Looks in a class and its superclasses for a field: by name, or by offset if `name` is NULL. Returns zeros for none.
 */
struct found_field class_find_field(const struct runtime *runtime, const struct class_layout *layout, int64_t offset,
                                    const char *name, size_t length);

/* Returns the field that the object is known to have at an offset, at the instruction `at`. Returns zeros for none. */
struct found_field object_types_field(const struct object_types *types, struct value object, int64_t offset,
                                      uint32_t at);

void object_types_free(struct object_types *types);
