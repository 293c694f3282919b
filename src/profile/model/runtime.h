/* What the runtime in one process said about itself, which helps to read the code that it generated. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "recording/record.h"

struct class_field {
    const char *name, *descriptor;
    uint32_t offset;
};

struct class_layout {
    const char *name, *super;
    const struct class_field *fields; /* These are its own instance fields, without the inherited ones. */
    size_t field_count;
    const struct class_field *static_fields; /* These leave out the final ones. */
    size_t static_field_count;
    bool is_ambiguous; /* Classes of this name differ. */
};

/* All zeros is empty. Strings and layouts are in the arena that it was filled with. */
struct runtime {
    VECTOR(struct runtime_fact_record) facts;
    struct map classes;
};

void runtime_add_fact(struct runtime *runtime, struct arena *arena, struct runtime_fact_record fact);

/* Copies a layout whose strings are interned in `arena`. */
void runtime_add_layout(struct runtime *runtime, struct arena *arena, struct class_layout layout);

/* Returns false if the record is malformed. */
bool runtime_add_class(struct runtime *runtime, struct arena *arena, struct class_layout_record record);

/* These take a NULL runtime too, and give NULL for what is not known. */
const struct runtime_fact_record *runtime_fact(const struct runtime *runtime, const char *name);
const struct class_layout *runtime_class(const struct runtime *runtime, const char *name, size_t length);

void runtime_free(struct runtime *runtime);
