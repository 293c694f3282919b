#include "profile/model/runtime.h"

#include "base/text.h"

enum { FACT_LIMIT = 512 };

void runtime_add_fact(struct runtime *runtime, struct arena *arena, struct runtime_fact_record fact)
{
    fact.name = arena_intern(arena, fact.name);
    fact.text = arena_intern(arena, fact.text);
    if (fact.name && runtime->facts.count < FACT_LIMIT)
        vector_push(&runtime->facts, fact);
}

static bool same_layout(const struct class_layout *a, const struct class_layout *b)
{
    bool same = a->super == b->super && a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++)
        same = a->fields[i].name == b->fields[i].name && a->fields[i].offset == b->fields[i].offset;
    return same;
}

void runtime_add_layout(struct runtime *runtime, struct arena *arena, struct class_layout layout)
{
    size_t length = strlen(layout.name);
    uint64_t hash = hash_bytes(layout.name, length);
    struct class_layout *known = map_get_pointer(&runtime->classes, hash, length);
    if (known) {
        known->is_ambiguous |= known->name != layout.name || !same_layout(known, &layout);
        return;
    }
    layout.fields =
        layout.field_count ? arena_copy(arena, layout.fields, layout.field_count * sizeof *layout.fields) : NULL;
    map_set_pointer(&runtime->classes, hash, length, arena_copy(arena, &layout, sizeof layout));
}

typedef VECTOR(struct class_field) field_vector;

static bool decode_fields(struct bytes encoded, struct arena *arena, field_vector *fields)
{
    for (struct cursor cursor = cursor_over(encoded); cursor_left(&cursor);) {
        struct class_field field = {.offset = (uint32_t)cursor_varint(&cursor)};
        field.name = arena_intern(arena, name_decode(&cursor));
        field.descriptor = arena_intern(arena, name_decode(&cursor));
        if (!field.name || !field.descriptor)
            return false;
        vector_push(fields, field);
    }
    return true;
}

bool runtime_add_class(struct runtime *runtime, struct arena *arena, struct class_layout_record record)
{
    AUTO(vector_free) field_vector fields = {0};
    AUTO(vector_free) field_vector statics = {0};
    if (!decode_fields(record.fields, arena, &fields) || !decode_fields(record.static_fields, arena, &statics))
        return false;
    struct class_layout layout = {
        .name = arena_intern(arena, record.name),
        .super = arena_intern(arena, record.super),
        .fields = fields.items,
        .field_count = fields.count,
        .static_fields = statics.count ? arena_copy(arena, statics.items, statics.count * sizeof *statics.items) : NULL,
        .static_field_count = statics.count};
    if (!layout.name)
        return false;
    runtime_add_layout(runtime, arena, layout);
    return true;
}

const struct runtime_fact_record *runtime_fact(const struct runtime *runtime, const char *name)
{
    for (size_t i = 0; runtime && i < runtime->facts.count; i++)
        if (text_equal(runtime->facts.items[i].name, name))
            return &runtime->facts.items[i];
    return NULL;
}

const struct class_layout *runtime_class(const struct runtime *runtime, const char *name, size_t length)
{
    const struct class_layout *layout =
        runtime ? map_get_pointer(&runtime->classes, hash_bytes(name, length), length) : NULL;
    return layout && !layout->is_ambiguous && memcmp(layout->name, name, length) == 0 ? layout : NULL;
}

void runtime_free(struct runtime *runtime)
{
    vector_free(&runtime->facts);
    map_free(&runtime->classes);
}
